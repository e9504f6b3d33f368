package lint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/rank"
)

func setOf(words string) map[string]bool { return lists.Set(strings.Fields(words)) }

var (
	readingVerbs   = setOf(`get fetch retrieve lookup read search find list describe count view show`)
	addingVerbs    = setOf(`create insert append send pay`)
	destroyerVerbs = setOf(`delete erase destroy purge wipe`)
	changingVerbs  = setOf(`create insert append send pay delete erase destroy purge wipe add remove drop update modify edit alter set write
		cancel revoke grant publish upload rename move merge submit approve reject reset enable disable install uninstall assign save`)

	otherVerbs = setOf(`abort accept acknowledge acquire adjust advance alert allow amend analyse analyze annotate announce answer apply archive
		ask assert assess attach audit await back ban begin bill bind block book bookmark borrow broadcast browse build bump buy call capture change
		charge chat check checkout choose claim clean clear click clone close collect combine comment commit compare compile complete compose compress
		compute configure confirm connect convert copy crawl credit crop cut debit debug declare decline decode decrypt deduct define deliver deny
		deploy deposit derive detach detect determine diagnose dial diff discard discover dismiss dispatch display dispute download draft drag drain
		draw dump echo email embed emit encode encrypt end enqueue enrich enrol enroll ensure enter exchange exec execute expand expire explain explore
		export extend extract file fill filter finish fix flag flush follow forecast forget fork format forward freeze fulfil fulfill gather give go
		grade grep group handle hang hash hide hire hold hover import increase decrease index infer ingest init inspect invite invoice invoke issue
		join keep kill label launch leave lend like link lint listen load lock log login logout look manage map mark mask match measure message
		monitor mount mute note offer open order pack parse paste patch pause perform pick pin ping place plan play plot poll post predict prepare
		press preview print process promote propose provision prune pull purchase push put query queue quote raise rank react reboot recall receive
		recommend reconcile record recover redact redeem reduce refine refresh refund register release remember remind render renew reopen repair
		replace replay reply report request reserve resolve respond restore resume retire retry return reverse revert review revise roll rollback
		route run sample scale scan schedule score scrape scroll seek select sell serve settle share ship shut sign skip sleep snooze solve sort
		speak split stage star start stop store stream subscribe subtract suggest sum suspend swap switch sync tag tail take tap tell test text think
		toggle trace track trade train transcribe transfer transform trash triage trigger trim troubleshoot try turn type undo upgrade downgrade
		upsert use visit void vote wait wake warn watch withdraw wrap zip multiply divide`)
)

func isVerb(word string) bool {
	if rank.UsualVerb(word) != "" || readingVerbs[word] || changingVerbs[word] || otherVerbs[word] {
		return true
	}
	for _, prefix := range []string{"un", "re", "de", "dis", "pre"} {
		if rest, ok := strings.CutPrefix(word, prefix); ok && isVerb(rest) {
			return true
		}
	}
	return len(word) > len("state") && slices.ContainsFunc([]string{"ate", "ify", "ise", "ize"}, func(s string) bool { return strings.HasSuffix(word, s) })
}

// A name is a tool's name, in lower-case words.
type name struct {
	words []string
	verb  int // index in words, or -1
}

// trailingVerbs end a name only as its verb, unlike those of mark_read.
var trailingVerbs = setOf(`get create delete`)

func parseName(text string) name {
	n := name{words: lowerWords(text)}
	n.verb = len(n.words) - 1
	if n.verb < 0 || trailingVerbs[n.words[n.verb]] && !slices.Contains(n.words, "or") {
		return n
	}
	n.verb = slices.IndexFunc(n.words, isVerb)
	if plain := slices.IndexFunc(n.words, func(w string) bool { return rank.UsualVerb(w) != "" }); n.verb > 0 && plain > 0 {
		n.verb = plain
	}
	return n
}

func (n name) verbWord() string {
	if n.verb < 0 {
		return ""
	}
	return n.words[n.verb]
}

// verbs returns the verb, and the second of a name such as get_or_create_user.
func (n name) verbs() []string {
	verbs := []string{n.verbWord()}
	for i := 1; i < len(n.words); i++ {
		if n.words[i-1] == "or" || n.words[i-1] == "and" {
			verbs = append(verbs, n.words[i])
		}
	}
	return verbs
}

func lowerWords(text string) []string { return lists.Map(casing.Words(text), strings.ToLower) }

var stopWords = setOf(`a an the this that these those of for to in on at by with from and or is are be it its s as all given specified specific
	tool function value field parameter use used will`)

// gist returns the sorted set of a text's telling words, without their plural
// endings and with one verb for each meaning.
func gist(text string) []string {
	var words []string
	for _, word := range lowerWords(text) {
		if stopWords[word] {
			continue
		}
		words = append(words, cmp.Or(rank.UsualVerb(stem(word)), stem(word)))
	}
	slices.Sort(words)
	return slices.Compact(words)
}

var endings = [][2]string{{"ies", "y"}, {"sses", "ss"}, {"ches", "ch"}, {"shes", "sh"}, {"xes", "x"}, {"ss", "ss"}, {"s", ""}}

func stem(word string) string {
	for _, ending := range endings {
		if rest, ok := strings.CutSuffix(word, ending[0]); ok && rest != "" {
			return rest + ending[1]
		}
	}
	return word
}
