"""Small OSCAL catalogs and CISO Assistant libraries."""


def props(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def part(name, prose, **more):
    return {"name": name, "prose": prose, **more}


def control(identifier, title="A title", statement="A statement.", **more):
    return {"id": identifier, "title": title, "parts": [part("statement", statement)], **more}


def catalog(*controls, title="Acme Controls 1.0", **more):
    return {"catalog": {"metadata": {"title": title, "version": "1"}, "controls": list(controls), **more}}


def node(identifier, assessable=True, **more):
    return {"urn": f"urn:acme:risk:req_node:guide:{identifier}", "assessable": assessable, **more}


def library(*nodes):
    framework = {"urn": "urn:acme:risk:framework:guide", "name": "Guide", "requirement_nodes": list(nodes)}
    return {"urn": "urn:acme:risk:library:guide", "locale": "fr", "objects": {"framework": framework}}
