const domNode = document.getElementById("documentation");

const documentation = SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  validatorUrl: null,
  oauth2RedirectUrl: location.origin + domNode.dataset.callback,
  // Lets someone who is signed in try a request with no token.
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = domNode.dataset.csrfToken;
    return request;
  },
});
documentation.initOAuth({ clientId: domNode.dataset.clientId, scopes: ["api"], usePkceWithAuthorizationCodeGrant: true });
