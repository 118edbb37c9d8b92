const domNode = document.getElementById("documentation");
let latestAnswer;

const documentation = SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  validatorUrl: null,
  oauth2RedirectUrl: location.origin + domNode.dataset.callback,
  // Lets someone who is signed in try a request with no token.
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = domNode.dataset.csrfToken;
    if (latestAnswer && request.body) request.body = request.body.replace(domNode.dataset.latestAnswer, latestAnswer);
    return request;
  },
  responseInterceptor(response) {
    if (response.ok && response.url.endsWith("/ask/")) latestAnswer = response.body.id;
    return response;
  },
});
documentation.initOAuth({ clientId: domNode.dataset.clientId, scopes: ["api"], usePkceWithAuthorizationCodeGrant: true });
