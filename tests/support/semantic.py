from tests.support.register import tool


def embedded_texts(provider):
    return [text for request in provider.received("embedding") for text in request.body["input"]]


def search(query, username="ciso", **arguments):
    return tool("semantic_search_requirements", username, query=query, **arguments)


def numbers(query, username="ciso", **arguments):
    result = search(query, username, **arguments)
    assert not result["error"], result
    return [card["number"] for card in result["records"]]
