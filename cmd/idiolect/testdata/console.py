"""Uses the console in Chromium. Usage: console.py empty|working URL BROWSER SCREENSHOT_FOLDER"""

import re
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

scenario, base, browser_path, shots = sys.argv[1:]
MARKUP = "<img src=x onerror=alert(1)> be <q>bold</q> & true."
PROVOKED = re.compile("status of 40[019]|ERR_INTERNET_DISCONNECTED")
LONG_NAME = "a-style-with-quite-a-long-name"
LAST_HOUR = """() => Array.from({length: 60}, (_, minutes) => new Date(Date.now() - minutes * 60000)
    .toLocaleString(undefined, {month: "short", day: "numeric", hour: "2-digit", minute: "2-digit"}))"""
WARNS = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
expect.set_options(timeout=120_000)


def look(page, name):
    for width, scheme in [(320, "dark"), (1200, "dark"), (390, "light"), (1200, "light")]:
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, (name, width)
        if shots:
            page.screenshot(path=f"{shots}/{name}-{width}-{scheme}.png", full_page=True)


def visit(page, view):
    page.get_by_role("link", name=view).click()
    expect(page.locator("nav [aria-current]")).to_have_text(view)


def post(page, path, body):
    return page.request.post(f"{base}/{path}", data=body)


def hold(page, pattern):
    """Keeps requests back, as a slow link would, until the returned function is called."""
    held = []
    page.route(pattern, lambda route: route.continue_() if held is None else held.append(route))

    def release():
        nonlocal held
        while not held:
            page.wait_for_timeout(50)
        waiting, held = held, None
        for route in waiting:
            route.continue_()

    return release


def drop(page, name, text):
    files = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name)); return d; }",
        [name, text],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def empty(page):
    token = page.get_by_label("http.token")
    token.fill("a-wrong-token")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That token is wrong")).to_be_visible()
    token.press_sequentially("a-token-of-some-length")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Drop a book here")).to_be_visible()
    expect(page.locator(".stages [data-state=running]")).to_have_count(9)
    look(page, "empty")

    press(page, "Add text")
    page.get_by_text("How to read them").click()
    page.get_by_label("Encoding").fill("koi8-r")
    press(page, "Close")
    line = "Arr, me cap'n be readin' the café report.\n"
    drop(page, "log.txt", f"{line * 3}Ahoy, I be the new accountant.\n{MARKUP}\n")
    page.locator("#upload").get_by_label("Style").fill("pirate")
    press(page, "Ingest")
    expect(page.locator("#uploaded")).to_contain_text("3 new sentences for pirate, 2 repeated, 0 already")
    look(page, "upload")
    page.get_by_text("How to read them").click()
    page.get_by_label("Encoding").fill("koi8-r")
    page.get_by_text("How to read them").click()
    drop(page, "log.txt", line)
    expect(page.get_by_label("Encoding")).to_have_value("")
    style = page.locator("#upload").get_by_label("Style")
    expect(style).to_have_value("pirate")
    style.fill("old salt")
    assert "letters" in style.evaluate("field => field.validationMessage")
    press(page, "Close")
    expect(page.locator(".legend")).to_contain_text("0 pending")
    look(page, "untrained")

    visit(page, "recent")
    expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)> be <q>")
    expect(page.locator("main")).to_contain_text("the café report")
    page.locator("#pairs summary", has_text="accountant").click()
    expect(page.locator("#pairs [open]")).to_contain_text("log.txt:")
    expect(page.locator("#pairs [open]")).to_contain_text("at least 0.25")
    shown = page.locator("#pairs time").first.text_content()
    assert shown in page.evaluate(LAST_HOUR), shown
    assert page.locator("main img, main q").count() == 0
    drop(page, "more.txt", "Blast it, the printer be broken again!\n")
    release = hold(page, "**/v1/files*")
    press(page, "Ingest")
    press(page, "Close")
    assert page.evaluate(WARNS)
    release()
    expect(page.locator("#toast")).to_contain_text("more.txt: 1 new sentence for")
    assert not page.evaluate(WARNS)
    expect(page.locator("#pairs")).to_contain_text("the printer be broken")
    expect(page.locator("#pairs [open]")).to_contain_text("accountant")
    press(page, "Strike out")
    expect(page.locator("#rejections")).to_contain_text("accountant")
    expect(page.locator("#pairs summary")).to_contain_text(["the printer be broken"])
    expect(page.locator("#pairs summary", has_text="accountant")).to_have_count(0)
    with tempfile.TemporaryDirectory() as folder:
        uploads(page, Path(folder))
    speakers(page)
    frame(page)


def speakers(page):
    lines = ["Cook: Ahoy, the soup be cold.", "Bosun: Heat it.", "Cook: Aye, that I will."]
    drop(page, "chat.txt", "".join(f"1/2/24, 09:00 - {line}\n" for line in lines))
    page.locator("#upload").get_by_label("Style").fill("another")
    press(page, "Ingest")
    expect(page.locator(".speakers button")).to_have_text(["Cook (2)", "Bosun (1)", "Everyone"])
    look(page, "speakers")
    page.locator("#upload").get_by_label("Style").fill("pirate")
    press(page, "Cook (2)")
    expect(page.locator("#uploaded")).to_contain_text("2 new sentences for pirate")
    press(page, "Close")


def uploads(page, folder):
    texts = {"a.txt": "Ahoy, the first be here.", "big.txt": "Arr. " * 10**6, "b.csv": "id,line\n1,Ahoy."}
    texts |= {"changed.txt": "Ahoy.", "c.txt": "Ahoy, the last be here."}
    for name, text in texts.items():
        (folder / name).write_text(text)
    press(page, "Add text")
    page.locator("#upload").get_by_label("Files").set_input_files([folder / name for name in texts])
    page.locator("#upload").get_by_label("Style").fill(LONG_NAME)
    release = hold(page, "**/v1/files*")
    press(page, "Ingest")
    (folder / "changed.txt").unlink()
    press(page, "Close")
    press(page, "Add text")
    expect(page.locator("#upload").get_by_label("Style")).to_have_value("pirate")
    release()
    outcomes = page.locator("#uploaded li")
    said = [f"for {LONG_NAME}", "big.txt: It is over 4 MiB", "the field “Column”", "choose it again"]
    expect(outcomes).to_contain_text([*said, f"c.txt: 1 new sentence for {LONG_NAME}"])
    page.locator("#upload").get_by_label("Files").set_input_files(folder / "b.csv")
    release = hold(page, "**/v1/files*")
    press(page, "Ingest")
    press(page, "Close")
    release()
    expect(page.locator("#toast .failure")).to_contain_text("b.csv")
    press(page, "Dismiss")


def frame(page):
    expect(page.locator("#style option")).to_have_text([LONG_NAME, "pirate"])
    expect(page.locator("#style")).to_have_value("pirate")
    page.goto(f"{base}/#overview/absent")
    expect(page.get_by_text("There is no style absent")).to_be_visible()
    page.locator("#style").select_option(LONG_NAME)
    look(page, "long-name")
    hold(page, "**/v1/status")
    expect(page.locator("#offline")).to_contain_text("too long")
    page.unroute("**/v1/status")
    expect(page.locator("#offline")).to_be_hidden()


def working(page):
    expect(page.locator(".chart")).to_have_count(2)
    look(page, "overview")
    expect(page.locator(".checkpoint .badge")).to_have_text(["served", "served before"])
    troubles(page)
    checkpoints(page)
    visit(page, "playground")
    playground(page)
    visit(page, "demonstrations")
    demonstrations(page)
    visit(page, "recent")
    page.locator("#rejections summary", has_text="off style").first.click()
    expect(page.locator("#rejections [open]")).to_contain_text("threshold")
    look(page, "recent")
    page.set_viewport_size({"width": 320, "height": 800})
    assert page.locator("#rejections .sides").first.bounding_box()["width"] > 180


def troubles(page):
    """The server's answers are altered on their way, to tell of damage and of a teacher that hangs."""

    def alter(pattern, change):
        def handle(route):
            body = route.fetch().json()
            change(body)
            route.fulfill(json=body)

        page.route(pattern, handle)

    alter("**/v1/status", lambda status: status["styles"]["pirate"].update(damage="a file is missing"))
    alter(
        "**/console/stream", lambda flows: [f.update(lag=7, done=1) for f in flows if f["step"] == "invert"]
    )
    expect(page.get_by_text("a file is missing")).to_be_visible()
    expect(page.get_by_text("waiting for the teacher")).to_be_visible()
    page.unroute_all(behavior="wait")


def checkpoints(page):
    rows, served = page.locator(".checkpoint"), page.locator(".checkpoint:has([data-status=served])")
    newer, older = (rows.nth(i).get_attribute("data-id") for i in range(2))
    page.get_by_role("button", name=f"Roll back to {older}").hover()
    page.mouse.down()
    page.mouse.up()
    expect(served).to_have_attribute("data-id", older)
    page.get_by_role("button", name="Promote").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.get_by_role("button", name="Roll back")).to_have_count(0)
    for route, body, status in [
        ("rollback", {"seen": older}, 400),
        ("promote", {"seen": older, "checkpoint": "absent"}, 400),
        ("promote", {"seen": newer, "checkpoint": newer}, 409),
        ("review", {"status": "odd"}, 400),
        ("try", {"file": "ew==", "format": "json"}, 400),
    ]:
        assert post(page, f"console/styles/pirate/{route}", body).status == status, (route, body)
    press(page, "Promote")
    expect(served).to_have_attribute("data-id", newer)


def rewritten_by_all(page):
    """The models have learnt little, so what they can rewrite, and in several ways, differs between runs."""
    options = page.get_by_label("Compared with").locator("option:not([value=''])")
    expect(options).to_have_count(2)
    newer, older = (option.get_attribute("value") for option in options.all())

    def tried(checkpoint, text, **more):
        return post(
            page, "console/styles/pirate/try", {"checkpoint": checkpoint, "text": text, **more}
        ).json()

    def changes(checkpoint, text):
        sentences = tried(checkpoint, text)["passages"][0]
        return len(sentences) == 1 and any(word["added"] for word in sentences[0].get("diff") or [])

    for line in Path("../../examples/pirate/pairs.tsv").read_text().splitlines()[1:130]:
        text = line.split("\t")[0]
        if not (changes(newer, text) and changes(older, text)):
            continue
        if len(set(tried(newer, text, alternatives=5)["alternatives"]) - {text}) > 1:
            return text
    raise AssertionError("the models have no rewrite in common")


def playground(page):
    text, asked = page.get_by_label("Plain text"), rewritten_by_all(page)
    sent = []
    page.on("request", lambda request: request.url.endswith("/try") and sent.append(request.post_data_json))
    text.fill(asked)
    release = hold(page, "**/try")
    page.keyboard.press("Control+Enter")
    page.keyboard.type(" More")
    page.get_by_label("Compared with").select_option("")
    release()
    expect(page.locator(".diff")).to_have_count(2)
    assert [body["text"] for body in sent] == [asked, asked], sent
    expect(page.locator(".author code")).to_have_text([body["checkpoint"] for body in sent])
    expect(page.locator(".diff ins").first).to_be_visible()
    row, edit = page.locator(".sentence").first, "Ahoy, to the galley!"
    first = row.locator("p.text").text_content()

    def served(text):
        return post(page, "v1/transfer", {"style": "pirate", "text": text}).json()["text"]

    press(page, "Edit")
    page.get_by_label("Correction").fill(edit)
    visit(page, "recent")
    page.go_back()
    expect(text).to_have_value(asked + " More")
    text.fill(asked)
    with page.expect_response("**/try"):
        press(page, "Restyle")
    expect(page.get_by_label("Correction")).to_have_value(edit)
    press(page, "Save")
    expect(page.locator(".output")).to_have_text(edit)
    assert served(f"{asked} {asked}") == f"{edit} {edit}"
    press(page, "Restyle")
    expect(row.locator(".badge")).to_have_text("corrected")
    look(page, "playground")
    for button, status, wanted in [
        ("Withdraw", "changed", first),
        ("Put back", "corrected", asked),
        ("Withdraw", "changed", first),
        ("Keep", "corrected", first),
    ]:
        press(page, button)
        expect(row.locator(".badge")).to_have_text(status)
        expect(row.locator("p.text")).to_have_text(wanted)
        assert served(asked) == wanted
    press(page, "Withdraw")
    expect(row.locator(".badge")).to_have_text("changed")
    press(page, "Alternatives")
    other = row.locator(".choices button").first.text_content()
    press(page, other)
    expect(row.locator("p.text")).to_have_text(other)
    assert served(asked) == other != first

    page.get_by_label("Strength").fill("0.75")
    for typed, kind in [
        ("Hello, my friend, are you\ncoming?", "text"),
        ("| a b |\n|---|\n| c d |", "markdown"),
    ]:
        text.fill(typed)
        with page.expect_response("**/try"):
            press(page, "Restyle")
        assert (sent[-1]["format"], sent[-1]["strength"]) == (kind, 0.75)
    form = "\ufeff# 1\r\n\r\n{}\r\n\r\n```\r\n" + "code\r\n" * 1000 + "```\r\n"
    file = {"name": "guide.md", "mimeType": "text/plain", "buffer": form.format(asked).encode()}
    page.get_by_label("Open a document").set_input_files(file)
    expect(page.get_by_label("Format").first).to_have_value("markdown")
    press(page, "Restyle")
    expect(row.locator("p.text")).to_have_text(other)
    press(page, "Edit")
    page.get_by_label("Correction").fill(edit)
    press(page, "Save")
    expect(row.locator("p.text")).to_have_text(edit)
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "guide.md"
    assert download.value.path().read_bytes() == form.format(edit).encode()
    look(page, "document")


def demonstrations(page):
    rows, editor = page.locator(".demonstration"), page.get_by_label("The plain side")
    badges = rows.locator(".badge")
    expect(badges.first).to_have_text("model-written")
    rows.nth(3).locator("p").first.click()
    page.locator(".keys").click()
    page.keyboard.press("r")
    expect(badges.nth(3)).to_have_text("rejected")
    for key in "kkkkae":
        page.keyboard.press(key)
    expect(badges.first).to_have_text("approved")

    editor.fill("x" * 2001)
    page.keyboard.press("Enter")
    expect(badges.nth(1)).to_have_text("unsaved")
    editor.fill(MARKUP)
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("ar")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Save")).to_be_focused()
    rows.nth(2).get_by_role("button", name="Edit").click()
    expect(editor.first).to_have_value(MARKUP + "\nar")
    rows.nth(2).get_by_role("button", name="Cancel").dblclick()
    expect(editor).to_have_count(1)
    page.context.set_offline(True)
    press(page, "Save")
    expect(rows.nth(1)).to_contain_text("does not answer")
    page.context.set_offline(False)
    editor.focus()
    page.keyboard.press("Enter")
    page.keyboard.down("r")
    page.keyboard.down("r")  # held
    page.keyboard.up("r")
    expect(badges.nth(1)).to_have_text("approved")
    expect(badges.nth(2)).to_have_text("rejected")
    stylized, seen = rows.nth(2).locator("p").all_text_contents()
    stale = {"stylized": stylized, "seen": seen, "neutral": seen, "seenStatus": "model-written"}
    assert post(page, "console/styles/pirate/review", stale | {"status": "approved"}).status == 409

    stylized, seen = rows.nth(4).locator("p").all_text_contents()
    release = hold(page, "**/review")
    rows.nth(4).get_by_role("button", name="Approve").click()
    elsewhere = stale | {
        "stylized": stylized,
        "seen": seen,
        "neutral": "Edited elsewhere.",
        "status": "approved",
    }
    assert post(page, "console/styles/pirate/review", elsewhere).ok
    release()
    expect(rows.nth(4)).to_contain_text("changed elsewhere")
    page.reload()
    expect(page.locator(".demonstration [data-status=approved]")).to_have_count(3)
    expect(page.locator(".demonstration [data-status=rejected]")).to_have_count(2)
    expect(page.get_by_text(MARKUP + " ar")).to_be_visible()
    expect(page.get_by_text("Edited elsewhere.")).to_be_visible()
    look(page, "demonstrations")


with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=browser_path).new_page()
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: m.type == "error" and not PROVOKED.search(m.text) and faults.append(m.text))
    page.on("request", lambda request: request.url.startswith((base, "data:")) or faults.append(request.url))
    page.goto(base)
    {"empty": empty, "working": working}[scenario](page)
    assert not faults, faults
