URL = "/p/shop/knowledge/"


def test_the_list_shows_summaries_and_counts(planning, signed_in):
    page = signed_in("viewer").get(URL).text

    assert "Invoices and Stripe payments." in page
    assert "Architecture 2" in page


def test_the_box_takes_a_phase_number(planning, signed_in):
    page = signed_in("viewer").get(URL, {"q": "phase 2"})

    assert [file.name for file in page.context["files"]] == ["billing"]


def test_an_empty_list_says_how_to_fill_it(signed_in):
    assert "hardwon consolidate PHASE" in signed_in("viewer").get(URL).text


def test_both_spellings_of_a_reference_are_links(planning, signed_in):
    assert signed_in("viewer").get(f"{URL}api/").text.count(f'href="{URL}auth/"') == 2


def test_markup_in_a_file_stays_text(planning, signed_in):
    (planning / "knowledge/ui.md").write_text("# ui\n\n> <dialog>\n\n- Use <dialog>\n")

    assert signed_in("viewer").get(f"{URL}ui/").text.count("&lt;dialog&gt;") == 2


def test_a_missing_file_is_not_found(planning, signed_in):
    assert signed_in("viewer").get(f"{URL}search/").status_code == 404


def test_rename_leads_to_its_proposal(planning, signed_in):
    page = signed_in("contributor").post(f"{URL}auth/rename/", {"name": "identity"}, follow=True)

    assert page.context["proposal"].kind == "rename"
    assert ".planning/knowledge/identity.md" in page.text


def test_a_name_in_use_is_refused_on_the_page(planning, signed_in):
    page = signed_in("contributor").post(f"{URL}auth/rename/", {"name": "api"}, follow=True)

    assert "is in use" in page.text
