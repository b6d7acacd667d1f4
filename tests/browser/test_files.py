from pathlib import Path

from playwright.sync_api import expect

from tests.fixtures.browser import PHONE, assert_accessible, sign_in

DROP = """text => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "board.csv"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_a_dropped_file_is_previewed_corrected_counted_and_exported(server, new_page):
    page = sign_in(new_page(**PHONE), server)
    page.get_by_role("link", name="Count a file").first.click()
    page.wait_for_load_state()
    assert_accessible(page)

    # Large enough to go to a worker.
    page.evaluate(DROP, "Ann,Bo,Cy\n" + "3,2,1\n3,1,2\n1,3,2\n" * 30_000)
    expect(page.locator(".first-ballots li").first).to_contain_text("Cy > Bo > Ann")
    page.click("#reading-settings summary")
    assert_accessible(page)
    page.select_option("[name=best]", "high")
    page.get_by_role("button", name="Read it again").click()
    expect(page.locator(".first-ballots li").first).to_contain_text("Ann > Bo > Cy")

    page.get_by_role("button", name="Count 90,000 ballots").click()
    expect(page.locator(".report-headline h2")).to_have_text("“Ann” wins")

    page.locator(".tabs").get_by_role("link", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the ballots as .abif").click()
    assert "30000:" in Path(download.value.path()).read_text()
    assert_accessible(page)
