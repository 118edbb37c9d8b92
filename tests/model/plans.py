"""The tree's JSON, as a model writes it. `said` is the words of the question that a node stands for."""


def query(list_name, said=None, **parts):
    return "query", {"list": list_name, "said": said, **parts}


def node(type_, said=None, **parts):
    return {"type": type_, "said": said, **parts}


def among(column, *values, said=None):
    return node("among", said, column=column, values=list(values))


def state(name, said=None):
    return node("is", said, state=name)


def all_of(*conditions):
    return node("all", of=list(conditions))


def any_of(*conditions, said=None):
    return node("any", said, of=list(conditions))


def negated(condition, said=None):
    return node("not", said, of=condition)


def linked(link, quantifier="some", where=None, said=None):
    return node("linked", said, link=link, quantifier=quantifier, where=where)


def field(column, said=None):
    return node("field", said, column=column)


def aggregate(function="count", of=None, said=None, **parts):
    return node("aggregate", said, function=function, of=of and field(of), **parts)


def compare(left, operator, right, said=None):
    left = field(left) if isinstance(left, str) else left
    right = right if isinstance(right, dict) else node("constant", value=right)
    return node("compare", said, left=left, operator=operator, right=right)


def order(by, said=None, descending=True):
    return {"by": field(by) if isinstance(by, str) else by, "descending": descending, "said": said}
