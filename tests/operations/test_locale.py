import json

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_results_are_utf_8_under_an_ascii_locale(new_demo):
    answer = json.loads(new_demo(**ASCII).run("ask", "--as", "ciso", "--json", "risques critiques").stdout)

    assert answer["results"][0]["reading"][0].startswith("Priorité")
