"""From an empty home to a first answer on one's own file, with real processes and Chromium."""

import re
import shlex

from playwright.sync_api import expect

from tests.support.instance import Instance

REGISTER = """Registre des risques;;;;
N°;Intitulé;Priorité;Statut;Prochaine revue
R1;<b>Rançongiciel</b>;Très élevé;Au frigo;01/02/2027
R2;Incendie;Faible;En cours;03/04/2027
"""


def test_a_new_user_imports_a_spreadsheet_and_asks_about_it(browser, tmp_path):
    instance, file = Instance(tmp_path / "home"), tmp_path / "registre.csv"
    file.write_text(REGISTER, encoding="cp1252")
    advice = re.search(
        r"askgrc (init .*)", instance.run("serve", "--port", instance.port, check=False).stderr
    )
    link = instance.run(*shlex.split(advice[1]), "--port", instance.port).stdout.strip()

    with instance.start("serve"):
        page = browser.new_page()
        page.goto(link)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Import a file").click()
        page.wait_for_load_state()
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_label("Import as").select_option("risks")
        page.get_by_role("button", name="Update the preview").click()
        page.get_by_label("In this file, 01/02/2027 is").select_option("day-first")
        page.get_by_label("Au frigo").select_option("monitoring")
        page.get_by_role("button", name="Update the preview").click()
        expect(page.locator(".tally")).to_contain_text("2 to create")
        page.get_by_role("button", name="Import now").click()
        expect(page.get_by_text("Imported: 2 created")).to_be_visible()

        page.wait_for_load_state()
        page.keyboard.press("Control+k")
        page.keyboard.type("Which risks are critical?")
        page.keyboard.press("Enter")
        card = page.get_by_role("dialog").locator(".card")
        for text in ("<b>Rançongiciel</b>", "Au frigo", "01/02/2027"):
            expect(card).to_contain_text(text)
