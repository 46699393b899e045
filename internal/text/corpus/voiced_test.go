package corpus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

// heard gives each row as speaker:text, and then any error.
func heard(o Options, name, content string) string {
	var rows []string
	err := o.Stream(name, strings.NewReader(content), Sentences, func(row Row) error {
		if row.Problem == nil {
			rows = append(rows, strings.TrimPrefix(row.Voice.Name+":"+row.Stylized, ":"))
		} else if !errors.Is(row.Problem, ErrNotProse) {
			rows = append(rows, fmt.Sprintf("%d!", row.Line))
		}
		return nil
	})
	if err != nil {
		rows = append(rows, err.Error())
	}
	return strings.Join(rows, "|")
}

func hear(t *testing.T, examples ...example) {
	t.Helper()
	for _, e := range examples {
		got := heard(Options{}, e.name, e.content)
		if start, open := strings.CutSuffix(e.want, "..."); got != e.want && (!open || !strings.HasPrefix(got, start)) {
			t.Errorf("%s %.60q\ngot  %.400s\nwant %s", e.name, e.content, got, e.want)
		}
	}
}

func TestWhatsAppInAnyLocale(t *testing.T) {
	for _, stamp := range []string{
		"3/14/24, 9:05\u202fAM - ", "14/03/2024, 21:05 - ", "14.03.24, 21:05 - ", "14/3/24, 9:05 p.\u00a0m. - ", "14-03-2024 21:05 - ", "2024/3/14 下午9:05 - ",
		"14.3.2024 klo 21.05 - ", "2024. 3. 14. 오후 9:05 - ", "\u200f١٤\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ", "2024-03-14, 9:05 p.m. - ", "14/03/2024 à 21:05 - ",
		"[14/03/2024, 21:05:09] ", "[3/14/24, 9:05:09\u202fPM] ", "[14.03.24, 21:05:09] ", "[2024-03-14 21:05:09] ", "[21:05, 14/03/2024] ", "[2024/3/14 21:05:09] ",
	} {
		chat := strings.Join([]string{
			"", "Messages are encrypted from end to end.\n", "Baker: The dough has risen.\nCome at 9:30 - or later\n", "+44 7700 900123: On my way. <This message was edited>\n",
			"Baker: <Medien ausgeschlossen>\n", "Baker: \u200eimage omitted\n", "Baker: IMG-20240314-WA0001.jpg (file attached)\nThe first loaf\n",
			"Baker: Diese Nachricht wurde gelöscht.\n", "Baker changed the subject to \"Bread: the plan\"\n",
		}, stamp)
		want := "Baker:The dough has risen.|Baker:Come at 9:30 - or later|+44 7700 900123:On my way.|Baker:The first loaf"
		hear(t, example{"chat.txt", chat, want}, example{"chat.zip", zipped("IMG-1.jpg", "\xff\xd8", "notes.txt", "Not a chat.", "_chat.txt", chat), want})
	}
	for _, retyped := range []*strings.Replacer{strings.NewReplacer("\n", "\r"), strings.NewReplacer(" ", "\u00a0")} {
		hear(t, example{"chat.txt", retyped.Replace("14/03/2024, 21:05 - It is encrypted.\n14/03/2024, 21:06 - The Baker: It has risen.\n"), "The Baker:It has risen."},
			example{"play.txt", retyped.Replace(strings.Repeat("BAKER. Is it so?\n\nOLD MILLER. It is.\n\n", 2)), "BAKER:Is it so?|OLD MILLER:It is.|BAKER:Is it so?|OLD MILLER:It is."})
	}
	hear(t, example{"server.txt", "2024-03-14 21:05:09 - INFO: It is up.\n", "2024-03-14 21:05:09 - INFO: It is up."})
}

const slackDay = `[{"type": "message", "user": "U1", "ts": "1.5", "text": "<@U2> Flour &amp; salt are in <#C1|pantry>.\n&gt; Where is it?"},
{"type": "message", "subtype": "channel_join", "user": "U2", "ts": "2.5", "text": "<@U2> has joined the channel"},
{"type": "message", "bot_id": "B1", "ts": "3.5", "text": "The build has passed."},
{"type": "message", "user": "U2", "ts": "4.5", "text": "Ask <@U1> about <https://example.org|the oven>."}]`

var slackExport = []string{
	"users.json", `[{"id": "U1", "name": "baker", "profile": {"real_name": "The Baker"}}, {"id": "U2", "name": "miller", "profile": {}}]`,
	"channels.json", `[{"name": "pantry", "purpose": {"value": "Not anybody's words."}}]`, "pantry/2024-03-14.json", slackDay,
}

var chats = []example{
	{"result.json", `{"name": "Miller", "type": "personal_chat", "messages": [{"type": "service", "actor": "Baker", "text": ""},
		{"type": "message", "from": "Baker", "text": ["It is ", {"type": "bold", "text": "very"}, " hot.", {"type": "blockquote", "text": "Is it?"}]},
		{"type": "message", "from": "Baker", "forwarded_from": "Mill News", "text": "Prices rise."}, {"type": "message", "from": null, "from_id": "user7", "text": "Good."}]}`,
		"Baker:It is very hot.|user7:Good."},
	{"result.json", `{"about": "Here is the data you requested. Telegram keeps little.", "contacts": {"list": [{"first_name": "Miller"}]},
		"chats": {"list": [{"messages": [{"type": "message", "from": "Baker", "text": "One."}]}, {"messages": [{"type": "message", "from": "Baker", "text": "Two."}]}]}}`, "Baker:One.|Baker:Two."},
	{"result.json", `{"type": "personal_chat", "messages": [{"type": "message", "from": "Baker", "forwarded_from": null, "text": "Not mine."},
		{"type": "message", "from": "Baker", "text": ["Set ", "{\"text\": \"so\"}", " now."]}]}`, `Baker:Set {"text": "so"} now.`},
	{"result.json", "\ufeff" + `{"type": "personal_chat", "messages": [{"type": "message", "from": "Baker", "text": "Caf` + "\xe9" + `."}]}`, "1!"},
	{"messages.html", `<!DOCTYPE html><html><head><title>Exported Data</title></head><body><div class="history">
		<div class="message service"><div class="body details">14 March 2024</div></div>
		<div class="message default"><div class="body"><div class="from_name">Baker </div><div class="reply_to details">In reply to it</div><div class="text">One.<br>Two</div></div></div>
		<div class="message default joined"><div class="body"><div class="forwarded body"><div class="from_name">Miller</div><div class="text">Not mine.</div></div></div></div>
		<div class="message default joined"><div class="body"><div class="text">Three.</div></div></div></div></body></html>`, "Baker:One.|Baker:Two|Baker:Three."},
	{"general.json", `{"guild": {"id": "1"}, "messages": [{"type": "Reply", "content": "<@12> It is hot. <:bun:34>\n` + "```" + `\nx = 1\n` + "```" + `", "author": {"name": "baker"}},
		{"type": "ChannelPinnedMessage", "content": "Pinned a message.", "author": {"name": "miller"}}]}`, "baker:It is hot."},
	{"general.csv", "AuthorID,Author,Date,Content,Attachments,Reactions\n1,baker,2024-03-14,\"One.\nTwo.\",,\n", "baker:One.|baker:Two."},
	{"package.zip", zipped("messages/index.json", `{"1": "Direct Message"}`, "messages/c1/messages.json", `[{"ID": 1, "Timestamp": "2024", "Contents": "It is hot."}]`,
		"messages/c2/messages.csv", "ID,Timestamp,Contents,Attachments\n2,2021,It was cold.,\n", "account/user.json", `{"text": "No."}`), "It is hot.|It was cold."},
	{"2024-03-14.json", slackDay, "U1:Flour & salt are in #pantry.|U2:Ask @U1 about the oven."},
	{"slack.zip", zipped(slackExport...), "The Baker:Flour & salt are in #pantry.|miller:Ask @baker about the oven."},
	{"x.zip", zipped("data/like.js", `window.YTD.like.part0 = [{"like": {"fullText": "Not mine."}}]`, "data/tweets.js", `window.YTD.tweets.part0 = [
		{"tweet": {"full_text": "@miller @carter Rye &gt; wheat https://t.co/a1"}}, {"tweet": {"full_text": "RT @miller: Not mine."}}, {"full_text": "An old one."}]`), "Rye > wheat|An old one."},
	{"chat.jsonl", `{"messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": [{"type": "text", "text": "Is it hot?"}]},` +
		`{"role": "assistant", "content": "<think>Hm.</think>It is."}]}` + "\n" + `{"messages": [{"role": "assistant", "content": null}]}`, "user:Is it hot?|assistant:It is."},
	{"share.json", `[{"id": "1", "conversations": [{"from": "human", "value": "Is it hot?"}, {"from": "gpt", "value": "It is."}]}]`, "human:Is it hot?|gpt:It is."},
	{"both.jsonl", `{"text": "As before.", "messages": [{"role": "user", "content": "No."}]}`, "As before."},
	{"result.json", `{"type": "personal_chat", "messages": [{"type": "message", "from": "Baker", "text": "One."}, {"type": "mess`, "Baker:One.|result.json:1 is not JSON, or is cut short..."},
	{"chat.txt", "The bakers\n\n14/03, 21:05 - Baker: \u200eIt has risen.\n14/03, 21:06 - Miller: Good.\n", "Baker:It has risen.|Miller:Good."},
	{"message_2.json", `{"messages": [{"content": "It is shut.", "sender_name": "Baker", "timestamp_ms": 1}]}`, "Baker:It is shut."},
	{"message_1.json", `{"participants": [{"name": "Baker"}], "messages": [{"sender_name": "Zo\u00c3\u00ab", "content": "The caf\u00c3\u00a9 is shut."},
		{"sender_name": "Baker", "content": "You missed a call.", "call_duration": 0}, {"sender_name": "Baker", "content": "Liked a message"}, {"senderName": "Baker", "text": "Voilà."}]}`, "Zoë:The café is shut.|Baker:Voilà."},
	{"general.csv", "AuthorID,Author,Date,Content,Attachments,Reactions\n1,baker,2024-03-14,Pinned a message.,,\n1,baker,2024-03-14,@miller It is hot. :bun:,,\n", "baker:It is hot."},
	{"general.html", `<!DOCTYPE html><style>.chatlog__message {}</style><div class="chatlog__message-container"><div class="chatlog__reply"><div class="chatlog__reply-content">Not mine.</div></div>
		<div class="chatlog__header"><span class="chatlog__author">baker</span> 09:05</div><div class="chatlog__content chatlog__markdown"><span>It is <em>hot</em>.</span></div></div>
		<div class="chatlog__message-container"><div class="chatlog__content"><span>Two.</span><span class="chatlog__edited-timestamp">(edited)</span></div></div>`, "baker:It is hot.|baker:Two."},
	{"photos.zip", zipped("a.jpg", "\xff\xd8"), "photos.zip is a ZIP archive, and no EPUB..."},
}

func TestChatsGiveWhatEachPersonTyped(t *testing.T) { hear(t, chats...) }

func TestAnExportsFolderGivesOnlyItsWords(t *testing.T) {
	dir := t.TempDir()
	for i := 0; i < len(slackExport); i += 2 {
		path := filepath.Join(dir, "work", slackExport[i])
		testkit.Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(slackExport[i+1]), 0o600)))
	}
	files, _, err := Files([]string{dir})
	if err != nil || len(files) != 1 {
		t.Fatal(files, err)
	}
	var names []string
	testkit.Check(t, Options{}.Read(files[0], Sentences, func(row Row) error {
		if row.Problem == nil { // and not the account of what was left out
			names = append(names, row.Voice.Name)
		}
		return nil
	}))
	// An upload's name is no path of the server's.
	if uploaded := heard(Options{}, files[0], slackDay); names[0] != "The Baker" || !strings.HasPrefix(uploaded, "U1:") {
		t.Errorf("the file has %q, and an upload of its name %s", names, uploaded)
	}
}

const mailHead = "From: The Baker <Baker@example.org>\nSubject: Bread\n"

var mails = []example{
	{"a.eml", mailHead + "\nDear Miller,\n\nThe last sack of flour that you sent was damp, and so the\nloaves were flat.\n\nKind regards,\nThe Baker\nHigh Street Bakery\n",
		"baker@example.org:The last sack of flour that you sent was damp, and so the loaves were flat."},
	{"a.eml", mailHead + "\nAm 14.03.2024 um 09:05 schrieb Miller <miller@example.org>:\n> Was it dry?\n\nNo.\n\n> And the rye?\nThat was.\n\nSent from my phone\n",
		"baker@example.org:No.|baker@example.org:That was."},
	{"a.eml", mailHead + "\nSee below.\n\nFrom: Miller\nSent: Thursday\nTo: Baker\nSubject: Flour\n\nNot mine.\n", "baker@example.org:See below."},
	{"a.eml", mailHead + "\nLook.\n\n---------- Forwarded message ---------\nNot mine.\n", "baker@example.org:Look."},
	{"a.eml", mailHead + "Content-Type: text/html; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\n<div>The caf=E9 is <b>shut</b>.</div>" +
		"<div class=3D\"gmail_quote\">On Monday they wrote:<blockquote>Not mine.</blockquote></div>\n", "baker@example.org:The café is shut."},
	{"Sent", "From baker@example.org Thu Mar 14 09:05:00 2024\n" + mailHead + "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\nContent-Transfer-Encoding: base64\n\n" +
		"SXQgaXMgaG90Lg==\n--b\nContent-Type: text/plain\nContent-Disposition: attachment\n\nNot mine.\n--b--\n\nFrom baker@example.org Thu Mar 14 09:06:00 2024\n" + mailHead +
		"\n>From now on it is cold.\n\nFrom baker@example.org Thu Mar 14 09:07:00 2024\n" + mailHead + "Auto-Submitted: auto-replied\n\nI am away.\n",
		"baker@example.org:It is hot.|baker@example.org:From now on it is cold."},
	{"a.eml", mailHead + "\nIt is dry.\n\nLähettäjä: Miller <miller@example.org>\nLähetetty: 14. maaliskuuta 2024 9.05\n\nNot mine.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nIt is dry.\n\nVan: Miller\nAan: Baker\nOnderwerp: RE: Bread\n\nNot mine.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nIt is dry.\n\n2024年3月14日 9:05 Miller\n<miller@example.org>:\n\nNot mine.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "Content-Type: text/html\n\n<p>It is dry.<hr><p><b>Fra:</b> Miller [mailto:miller@example.org]<br><b>Sendt:</b> 14. marts 2024<p>Not mine.", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nHere is the plan for 14/3/2024 at 9:05:\n\nPlace: the mill\nTime: noon\n\nBring rye.\n",
		"baker@example.org:Here is the plan for 14/3/2024 at 9:05:|baker@example.org:Place: the mill|baker@example.org:Time: noon|baker@example.org:Bring rye."},
	{"a.eml", mailHead + "\nIt is dry.\n___________\nIt is hot.\n\nThanks,\nBaker\n\nI forgot the rye.\n\n-- \nWe bake all night.\n\nP.S. Bring salt.\n",
		"baker@example.org:It is dry.|baker@example.org:It is hot.|baker@example.org:I forgot the rye.|baker@example.org:P.S. Bring salt."},
	{"a.eml", mailHead + "\nIt is dry.\n___________\nYou are on the list of bakers.\nhttps://example.org/leave\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nIt is dry.\n\nNOTICE: This message is for its addressee alone. If that is not you, then you may not read, keep or pass on any part of it, so delete it.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nTry this.\n\n  loaves = bake(rye)\nslice(loaves)\n\n> The loaves were so flat on that morning that nobody in town\nwould buy them.\n\nI know.\n", "baker@example.org:Try this.|baker@example.org:I know."},
	{"archive", "From baker at example.org  Thu Mar 14 09:05:00 2024\nFrom: baker at example.org (The Baker)\nSubject: Bread\n\nOne.\n\nFrom \n" + mailHead + "\nTwo.\n\nFrom \n" + mailHead + "X-Gmail-Labels: Opened,Drafts\n\nNot sent.\n",
		"baker@example.org:One.|baker@example.org:Two."},
	{"a.eml", mailHead + "\nIt is dry.\n\n---- On Thu, 14 Mar 2024 09:05:00 miller@example.org wrote ----\n\nNot mine.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nIt is dry.\n\nOn Thursday, the Miller\n<miller@example.org>\nwrote:\n> Not mine.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "\nIt is dry.\n\nVerstuurd vanaf Outlook voor Android\n\nThis is not mine.\n", "baker@example.org:It is dry."},
	{"a.eml", mailHead + "Content-Type: text/html\n\n<p>Ask <a href='mailto:m@example.org'>him</a>.<p>От: <a href='mailto:m@example.org'>Miller</a><br>Отправлено: 14 марта 2024<p>Not mine.", "baker@example.org:Ask him."},
	{"post.md", "From: the kitchen\n\nIt is hot.\n", "From: the kitchen|It is hot."},
}

func TestWhatIsLeftOutHasItsReason(t *testing.T) {
	var reasons []string
	testkit.Check(t, Options{}.Stream("a.eml", strings.NewReader(mailHead+"\n> Is it dry?\n\nIt is.\n\nbake(rye)\n\nRegards,\nBaker\n"), Sentences, func(row Row) error {
		if errors.Is(row.Problem, ErrNotProse) {
			reasons = append(reasons, row.Problem.Error())
		}
		return nil
	}))
	if got := strings.Join(reasons, "; "); got != "quotations of other people; blocks of code; greetings and signatures" {
		t.Error(got)
	}
}

func TestMailGivesWhatItsSenderWrote(t *testing.T) { hear(t, mails...) }

var scripts = []example{
	{"a.srt", "1\r\n00:00:01,000 --> 00:00:02,000\r\n{\\an8}BAKER: I had hoped...\r\n\r\n2\r\n00:00:02,100 --> 00:00:03,000\r\n...for <i>rain</i>. (sighs)\r\n\r\n" +
		"3\r\n00:00:04,000 --> 00:00:05,000\r\n♪ La la la ♪\r\n\r\n4\r\n00:00:06,000 --> 00:00:07,000\r\n- Is it dry?\r\n- It is.\r\n\r\n5\r\n00:00:08,000 --> 00:00:09,000\r\nSubtitles by the mill\r\n",
		"BAKER:I had hoped for rain.|(unnamed):Is it dry?|(unnamed):It is."},
	{"a.vtt", "WEBVTT\n\nNOTE not said\n\n00:01.000 --> 00:02.000\n<v The Baker>Salt &amp; flour\n\n00:02.000 --> 00:03.000\n<v The Baker>are enough.\n\n00:03.000 --> 00:04.000\n<v Miller>[laughs] No.\n",
		"The Baker:Salt & flour are enough.|Miller:No."},
	{"a.txt", "SCENE I. A mill.\n\nEnter the Baker.\n\nBAKER.\nThe wheel is still,\nAnd so am I. [_Sits._]\n\nMILLER.\nThen rest.\n\nExit Miller.\n\nBAKER.\nI shall.\n\nMILLER.\n[Within.] Good.\n",
		"BAKER:The wheel is still, And so am I.|MILLER:Then rest.|BAKER:I shall.|MILLER:Good."},
	{"a.txt", "Baker: Is it dry?\nOld Miller (nodding): It is.\nBaker: Good.\nOld Miller: Yes.\n", "Baker:Is it dry?|Old Miller:It is.|Baker:Good.|Old Miller:Yes."},
	{"a.txt", "INT. MILL - DAY\n\nDust hangs.\n\n    BAKER\n  (coughs)\n  Is it dry?\n\n    MILLER (V.O.)\n  It is.\n\nShe leaves.\n\n    BAKER\n  Good.\n\n    MILLER\n  Yes.\n",
		"BAKER:Is it dry?|MILLER:It is.|BAKER:Good.|MILLER:Yes."},
	{"a.txt", "*** START OF THE PROJECT GUTENBERG EBOOK ***\n\nBAKER. One.\n\nMILLER. _Two._\n\nBAKER. Three.\n\nMILLER. Four.\n\n*** END OF THE PROJECT GUTENBERG EBOOK ***\n\nThe licence.\n",
		"BAKER:One.|MILLER:Two.|BAKER:Three.|MILLER:Four."},
	{"a.txt", "Note: it is hot.\nWarning: it is dry.\nThat is all.\n", "Note: it is hot.|Warning: it is dry.|That is all."},
}

func TestSubtitlesAndScriptsGiveWhatIsSaid(t *testing.T) { hear(t, scripts...) }

// printedPages is a PDF whose pages have these operators for their text.
func printedPages(pages ...string) string {
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"}
	var kids string
	for _, page := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>", len(objects)+2),
			fmt.Sprintf("<</Length %d>>\nstream\nBT %s ET\nendstream", len(page)+6, page))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	file, table := "%PDF-1.4\n", fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n", file, table, len(objects)+1, len(file))
}

var documents = []example{
	{"a.docx", zipped("word/footnotes.xml", "<t>Not this.</t>", "word/styles.xml", `<styles><style styleId="berschrift1"><name val="heading 1"/></style></styles>`, "word/document.xml",
		`<w:document xmlns:w="w"><w:body><w:p><w:pPr><w:pStyle w:val="berschrift1"/></w:pPr><w:r><w:t>The Mill.</w:t></w:r></w:p>
		<w:p><w:r><w:t xml:space="preserve">The mill</w:t></w:r><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>1</w:t></w:r><w:del><w:r><w:delText> once</w:delText></w:r></w:del>
		<w:ins><w:r><w:t> has 90 m</w:t></w:r></w:ins><w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r><w:r><w:t> of store</w:t><w:softHyphen/><w:t>room.</w:t></w:r></w:p></w:body></w:document>`),
		"The mill has 90 m2 of storeroom."},
	{"a.html", `<p>The mill<sup>1</sup> had 9 m<sup>2</sup> <span role="doc-pagebreak">7</span>on the 2<sup>nd</sup> floor,<a href="#n2">[2]</a> as in part <a href="#p3">3</a>.<sup><a href="n.html#4">4</a></sup></p>`,
		"The mill had 9 m2 on the 2nd floor, as in part 3."},
	{"a.txt", "The miller kept a whole store\u00adroom full of very fine flour, and the baker was an exam-\nple to the town, for he had been a self-\n" +
		"taught man from the start, and his hard-won loaves were truly hard-\nwon, as all of the people of the valley would be glad to tell you, ever\u00ad\nmore.\n",
		"The miller kept a whole storeroom full of very fine flour, and the baker was an example to the town, for he had been a self-taught man from the start, " +
			"and his hard-won loaves were truly hard-won, as all of the people of the valley would be glad to tell you, evermore."},
	{"a.txt", "The mill burnt.[1] It was built again.[2][3] It stands.\n", "The mill burnt.|It was built again.|It stands."},
	{"a.txt", "A History of Mills\n\nThe wheel turned all day, and\n\n1\n\fA History of Mills\n\nthe stones ground on.\n\n2\n\fA History of Mills\n\nThen it froze.\n\n3\n\f",
		"The wheel turned all day, and the stones ground on.|Then it froze."},
}

func TestDocumentsLoseTheirApparatus(t *testing.T) {
	hear(t, documents...)
	const head, foot = "/F 10 Tf 40 380 Td (A History of Mills) Tj 0 -40 Td ", " 0 -200 Td (%d) Tj"
	hear(t, example{"a.pdf", printedPages(
		head+"/F 18 Tf (The Wheel.) Tj /F 10 Tf 0 -24 Td (The wheel turned all day,) Tj /F 6 Tf 4 Ts (1) Tj 0 Ts /F 10 Tf ( and the extra-) Tj 0 -12 Td (ordinary stones ground on until) Tj"+
			" /F 7 Tf 0 -40 Td (1 Or so it is said.) Tj /F 10 Tf"+fmt.Sprintf(foot, 1),
		head+"(the river froze. Then they rested.) Tj"+fmt.Sprintf(foot, 2)),
		"The wheel turned all day, and the extraordinary stones ground on until the river froze.|Then they rested."},
		example{"scan.pdf", printedPages("", ""), "scan.pdf has no text layer..."},
		example{"cut.pdf", "%PDF-1.4\n1 0 obj", "cut.pdf cannot be read as a PDF..."})
}

func TestWhatWouldTakeTooLongIsRefusedBeforeAnyOfItIsRead(t *testing.T) {
	book := func(chapter string) string {
		return zipped("META-INF/container.xml", `<container><rootfiles><rootfile full-path="b.opf"/></rootfiles></container>`, "b.opf",
			`<package><manifest><item id="a" href="a.html" media-type="html"/></manifest><spine><itemref idref="a"/></spine></package>`, "a.html", chapter)
	}
	hear(t,
		example{"a.md", strings.Repeat(">", 1e6), "a.md: its quotations or lists are nested more than 100 deep..."},
		example{"a.md", strings.Repeat("- ", 5e5) + "a", "a.md: its quotations or lists are nested..."},
		example{"a.md", strings.Repeat("[", 1e6), "a.md: a paragraph has more than 5000 brackets..."},
		example{"a.md", strings.Repeat("> ", 40) + "It is deep.\n", "It is deep."},
		example{"a.epub", book(strings.Repeat("<p>It is so.</p>", 5e5)), "a.epub unpacks to more than 200 times..."},
		example{"a.json", `{"type": "personal_chat", "a": ` + strings.Repeat("[", 1e5), "a.json:1 is nested more than 100 deep..."})
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if got := heard(Options{Context: stopped}, "a.md", "# Nothing but a heading"); got != context.Canceled.Error() {
		t.Errorf("a reading that was stopped gave %q", got)
	}
}
