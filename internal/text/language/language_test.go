package language

import "testing"

func TestDetect(t *testing.T) {
	for text, want := range map[string]string{
		"": English, "Get thee to 北京, knave.": English, "吾欲购 iPhone 久矣。": Chinese, "今日は雨が降っています。": Other, "Доброе утро": Other,
	} {
		if got := Detect([]string{text}); got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
	if Of("zh-Hant").Teacher == "" || Of("EN-gb").Embedder == Of("fil").Embedder {
		t.Error("a tag with a script or region has other defaults than its language")
	}
}
