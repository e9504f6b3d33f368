package redact

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/toolgen-dev/toolgen/internal/testkit/testenv"
	"github.com/toolgen-dev/toolgen/runtime/codec"
)

func knowing(private string) *Redactor {
	r := New(Scope{Public: map[string]bool{"street": true}})
	r.Learn(Document{JSON: []byte(private), Private: []codec.Span{{End: len(private)}}})
	return r
}

func TestText(t *testing.T) {
	for _, tc := range [][3]string{
		{`"Sample One"`, `no SAMPLE ONE here`, `no [pii] here`},
		{`"Sample One"`, `GET /?q=Sample+One&r=Sample%2520One`, `GET /?q=[pii]&r=[pii]`},
		{`"O'Neil"`, `'O''Neil' O&#39;Neil O&amp;#39;Neil O\u0027Neil`, `'[pii]' [pii] [pii] [pii]`},
		{`"Zoë"`, `ZOË "Zo\u00eb" Zo%C3%AB Zo\xc3\xab Zo&euml;`, `[pii] "[pii]" [pii] [pii] [pii]`},
		{`"a😀b"`, `a\ud83d\ude00b a\U0001f600b`, `[pii] [pii]`},
		{`"王伟"`, `找不到王伟先生`, `找不到[pii]先生`},
		{`"555-010-9999"`, `call (555) 010 9999.`, `call ([pii].`},
		{`"nancy"`, `CORP\nancy`, `CORP\[pii]`},
		{`"x\\Now"`, `"x\\now"`, `"[pii]"`},
		{`"!@#$"`, `password !@#$ refused`, `password [pii] refused`},
		{`"Al"`, `Al also calls\nAl`, `[pii] also calls\n[pii]`},
		{`"Ethan"`, `more than one`, `more than one`},
		{`42`, `42 of 1420`, `[pii] of 1420`},
		{`12e5`, `1200000 or 1.2e+06`, `[pii] or [pii]`},
		{`"1815-12-10T00:00:00Z"`, `born 1815-12-10 00:00:00 +0000 UTC`, `born [pii] 00:00:00 +0000 UTC`},
		{`{"street":"Elm Row","Annex":[true,"Flat 9"]}`, `street Elm Row, Annex, Flat 9, true`, `street [pii], [pii], [pii], true`},
		{`"[\"Sample One\"]"`, `Sample One`, `[pii]`},
		{`["abcdefgh","defghijkl"]`, `-abcdefghijkl-`, `-[pii]-`},
		{`"Sample van Oneton"`, `Dear Mr ONETON, of samples and vans`, `Dear Mr [pii], of samples and vans`},
		{`"Zoë Ödmark"`, `ÖDMARK, zoë`, `[pii], [pii]`},
		{`"sample.one@example.com"`, `user sample at example.com`, `user [pii] at example.com`},
		{`"4242 4242 4242 1881"`, `the card ending in 1881`, `the card ending in [pii]`},
		{`"DE89370400440532013000"`, `account 0044 0532 0130 00 is closed`, `account [pii] is closed`},
		{`"Sample One"`, `U2FtcGxlIE9uZQ== dTpTYW1wbGUgT25l 53616D706C65204F6E65`, `[pii]ZQ== dTpT[pii] [pii]`},
		{`"411111111111"`, `NDExMTExMTExMTEx`, `[pii]`},
		{`"0000"`, `25000000 for pin0000`, `25000000 for pin[pii]`},
		{`"!a@#$"`, `password !a@#$ refused`, `password [pii] refused`},
		{`"1815-12-10T00:00:00Z"`, `since 1815-03-04T00:00:00Z`, `since 1815-03-04T00:00:00Z`},
		{`"иван петров"`, `Иван Петров, %D0%98%D0%B2%D0%B0%D0%BD`, `[pii], [pii]`},
		{`"ΝΙΚΟΣ"`, `Νίκος`, `[pii]`},
		{`"şükrü yıldız"`, `Şükrü YILDIZ, sukru`, `[pii], [pii]`},
		{`"Jose\u0301 Nu\u0301n\u0303ez"`, `José Núñez`, `[pii]`},
		{`"José"`, `MrJoséSample`, `Mr[pii]Sample`},
		{`"山田　太郎"`, `山田太郎`, `[pii]`},
		{`"O’Neil"`, `O'Neil`, `[pii]`},
		{`"Wu Li"`, `surname Wu, given Li`, `surname [pii], given [pii]`},
		{`"Ann Lee"`, `QW5uIExlZQ== 416e6e204c6565`, `[pii]== [pii]`},
		{`"` + strings.Repeat("abc", 100) + `"`, strings.Repeat("YWJj", 100), `[pii]`},
		{`"U2FtcGxlIE9uZQ=="`, `no Sample One`, `no [pii]`},
		{`"1980-03-04T23:30:00-05:00"`, `born 1980-03-05 04:30`, `born [pii] 04:30`},
		{`"1980-03-04"`, `4 Mar 1980 or March 4, 1980 or 04.03.1980 or 3/4/1980, not 5 Mar 1981`, `[pii] or [pii] or [pii] or [pii], not 5 Mar 1981`},
		{`48.85661234`, `at 48.86 or 48.856612, not 48.87`, `at [pii] or [pii], not 48.87`},
		{`"Zoë"`, `{Raw:[34 90 111 195 171 34] Ports:[80 81 82]}`, `{Raw:[pii] Ports:[80 81 82]}`},
		{`"—"`, `no such name`, `no such name`},
		{`""`, `nothing`, `nothing`},
		{`null`, `bounce from two@example.com in m@v1.2.3/x.go`, `bounce from [pii] in m@v1.2.3/x.go`},
	} {
		r := knowing(tc[0])
		assert.Equal(t, tc[2], r.Text(tc[1]), "knowing %s", tc[0])
		r.Release()
	}
}

func TestJSON(t *testing.T) {
	r := knowing(`["Sample One", 4711, "street"]`)
	defer r.Release()
	for text, want := range map[string]string{
		`{"a": [1, "b"]}`: `{"a": [1, "b"]}`,
		`{"Sample One": [4711, 1, null, {}, []], "street": "c/o \u0053ample One"}`: `{"[pii]": ["[pii]", 1, null, {}, []], "street": "c/o [pii]"}`,
		`["[pii:0000471100000000]","[pii:Sample One]"]`:                            `["[pii:0000471100000000]","[pii:[pii]]"]`,
	} {
		assert.Equal(t, want, string(r.JSON(Document{JSON: []byte(text)})))
	}
}

// JSON reads only the tokens that its first pass suspects.
func TestJSONScrubsEachTokenAsItWouldAlone(t *testing.T) {
	testenv.SeedRapid()
	text := rapid.StringMatching(`(a|b|ab|1|12| |-|:|,|"|\\|%41|&amp;|é){0,8}`)
	rapid.Check(t, func(t *rapid.T) {
		r := knowing(jsonList(text.Draw(t, "secret"), text.Draw(t, "another")))
		defer r.Release()
		name, value, number := text.Draw(t, "name"), text.Draw(t, "value"), rapid.StringMatching(`-?[12]{1,3}`).Draw(t, "number")
		scrubbed := func(s string) string { return string(r.scrub([]byte(s))) }
		wantNumber := number
		if r.secrets.occurIn([]byte(number)) {
			wantNumber = `"[pii]"`
		}
		const layout = `[%s, {%q :%q},true,%[1]s]`
		got := r.JSON(Document{JSON: fmt.Appendf(nil, layout, number, name, value)})
		require.Equal(t, fmt.Sprintf(layout, wantNumber, scrubbed(name), scrubbed(value)), string(got))
	})
}

func TestKeyedListIsMaskedByItem(t *testing.T) {
	key, list := []byte("key"), `["a", 5]`
	r := New(Scope{MaskKey: key})
	defer r.Release()
	got := r.JSON(Document{JSON: []byte(list), Private: []codec.Span{{End: len(list)}}})
	assert.Equal(t, fmt.Sprintf("[%q,%q]", Mask(key, "A"), Mask(key, "5")), string(got))
}

func TestEachValueOfAKeyedObjectCanBeLookedFor(t *testing.T) {
	key, list := []byte("key"), `[{"street":"Elm Row","Annex":[true,{"street":9}]},{}]`
	r := New(Scope{MaskKey: key, Public: map[string]bool{"street": true}})
	defer r.Release()
	doc := Document{JSON: []byte(list), Private: []codec.Span{{End: len(list)}}}
	r.Learn(doc)
	assert.Equal(t, jsonList(Mask(key, "elm row")+Mask(key, "Annex")+Mask(key, "9"), plainMask), string(r.JSON(doc)))
}

func TestFragmentsAgreeWithPlainSearch(t *testing.T) {
	testenv.SeedRapid()
	rapid.Check(t, func(t *rapid.T) {
		patterns := rapid.SliceOfN(rapid.StringMatching(`[ab]{4,12}`), 1, 30).Draw(t, "patterns")
		text := rapid.StringMatching(`[ab]{0,60}`).Draw(t, "text")
		var f fragments
		want, got := draft{text: []byte(text)}, draft{text: []byte(text)}
		for _, p := range patterns {
			f.addValue([]byte(p), true)
			for i := range text {
				if strings.HasPrefix(text[i:], p) {
					want.hide(i, i+len(p))
				}
			}
		}
		f.find(letters, got.text, got.hide)
		require.Equal(t, want, got)
	})
}

func TestAKeyThatIsPartOfASecretShowsNoneOfIt(t *testing.T) {
	const name = `"Bartholomew Sample Oneton"`
	for _, key := range []string{"Bartholomew", "Sample Oneton", "pay-Oneton-1", "for Bartholomew"} {
		r := New(Scope{IdempotencyKey: key})
		r.Learn(Document{JSON: []byte(name), Private: []codec.Span{{End: len(name)}}})
		assert.Regexp(t, `^no account (for )?(\[pii\])+$`, r.Text("no account for Bartholomew Sample Oneton"), key)
		assert.Empty(t, r.KeyHash(), "%s could be guessed from its hash", key)
		r.Release()
	}
}

func TestNoSecretOrKeyCoversAnUnmarkedArgumentInAPreview(t *testing.T) {
	testenv.SeedRapid()
	const masked = `{"account":"acct_778899","amount":-25000000,"force":true,"to":"a@example.com","memo":"[pii]"}`
	rapid.Check(t, func(t *rapid.T) {
		amount := rapid.SampledFrom([]string{"-25000000", "-$250,000.00", "- 250.000", "250000"}).Draw(t, "amount")
		preview := "Would send " + amount + " from acct_778899 to a@example.com, force=true."
		part := func(label string) string {
			start := rapid.IntRange(0, len(preview)-1).Draw(t, label)
			return preview[start:rapid.IntRange(start+1, len(preview)).Draw(t, label)]
		}
		r, memo := New(Scope{IdempotencyKey: part("key")}), []byte(jsonList(part("memo"), "Sample One"))
		defer r.Release()
		r.Learn(Document{JSON: memo, Private: []codec.Span{{End: len(memo)}}})
		got := r.Preview(strings.Repeat("~", maxText)+preview+" For Sample One.", []byte(masked))
		for _, unmarked := range []string{amount, "acct_778899", "a@example.com", "true"} {
			require.Contains(t, got[maxText:], unmarked)
		}
		require.NotContains(t, got, "Sample")
	})
}

func TestAPrivateDateDoesNotCoverAnUnmarkedOneInAnotherLayout(t *testing.T) {
	r := knowing(`"2027-03-04"`)
	defer r.Release()
	assert.Equal(t, "Due 4 March 2027.", r.Preview("Due 4 March 2027.", []byte(`{"due":"2027-03-04"}`)))
}

func jsonList(a, b string) string { return fmt.Sprintf("[%q,%q]", a, b) }

// These would take minutes if scrubbing were quadratic.
func TestHostileSizes(t *testing.T) {
	const n = 1 << 18
	var many []string
	for i := range n / 16 {
		many = append(many, strconv.Quote(fmt.Sprintf("customer%06d", i)))
	}
	for private, text := range map[string]string{
		"[" + strings.Join(many, ",") + "]":   strings.Join(many, ""),
		strconv.Quote(strings.Repeat("a", n)): strings.Repeat("a", 2*n),
	} {
		r := knowing(private)
		assert.Empty(t, bytes.Trim(r.scrub([]byte(text)), `"[pi]`))
		r.Release()
	}
	for _, escape := range []string{`\`, `%25`, `&amp;`, `&`, `\ud83d`, `a@`} {
		r := knowing(`"Sample One"`)
		text := strings.Repeat(escape, n/len(escape))
		assert.True(t, bytes.Equal([]byte(text+" [pii]"), r.scrub([]byte(text+" Sample One"))), escape)
		assert.Len(t, r.Text(text), maxText+len("…"))
		r.Release()
	}
}

func TestAHugeSecretIsNotReadAgainForEachString(t *testing.T) {
	const n = 1 << 19
	r := knowing(strconv.Quote(strings.Repeat("a", n)))
	defer r.Release()
	tags := `["%41"` + strings.Repeat(`,"b"`, n) + "]" // the escape makes it look at each
	assert.Len(t, r.JSON(Document{JSON: []byte(tags)}), len(tags))
}

func TestJSONWithinStringsIsLearntInLinearSpace(t *testing.T) {
	quote := strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`)
	private := `"` + strings.Repeat("a", 1<<14) + `"`
	for range 60 {
		private = `"[` + quote.Replace(private) + `]"`
	}
	r := knowing(private)
	defer r.Release()
	assert.Less(t, len(r.secrets.byLetters.reaches), len(private))
}
