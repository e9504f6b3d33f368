package lint

import (
	"cmp"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/internal/casing"
	"github.com/toolgen-dev/toolgen/internal/lists"
	"github.com/toolgen-dev/toolgen/internal/rank"
)

var typicalVerbs = map[model.Effect]string{
	model.Read: "get", model.IdempotentWrite: "set", model.NonIdempotentWrite: "create", model.Destructive: "change",
}

func checkVerbNoun(p *pass) {
	prefixes := map[string]int{}
	for _, n := range p.names {
		if n.verb == 1 && len(n.words) > 2 {
			prefixes[n.words[0]]++
		}
	}
	for _, tool := range p.set.Tools {
		n := p.names[tool]
		namespaced := n.verb == 1 && len(n.words) > 2 && prefixes[n.words[0]] > 1
		switch {
		case isVague(n): // vague-name says more
		case n.verb < 0:
			p.report(at(tool), "start with what it does, as in "+typicalVerbs[tool.Effect]+"_"+casing.Snake(tool.Name), "the name %s has no verb", tool.Name)
		case len(n.words) == 1:
			p.report(at(tool), "add what it acts on, as in "+n.words[0]+"_order", "the name %s has no noun", tool.Name)
		case n.verb > 0 && !namespaced:
			end := min(n.verb+2*len(n.verbs())-1, len(n.words))
			reordered := slices.Concat(n.words[n.verb:end], n.words[:n.verb], n.words[end:])
			p.report(at(tool), "put the verb first, as in "+strings.Join(reordered, "_"), "the name %s does not start with its verb", tool.Name)
		case tool.Name != strings.Join(n.words, "_"):
			p.report(at(tool), "write "+strings.Join(n.words, "_"), "the name %s is not in snake_case", tool.Name)
		}
	}
}

var vagueWords = setOf(`process handle manage do run execute perform call invoke get set fetch query search find list lookup update
	action data tool request task thing stuff item record object entity entry info information input value result operation command
	function helper util utility handler manager processor misc main generic it all the my`)

// telling are the vague verbs that still say enough before an ordinary noun.
var telling = setOf(`get set fetch list update run execute`)

var ordinaryNouns = setOf(`task record item object entity entry command query request function operation action`)

func isVague(n name) bool {
	words := lists.Map(n.words, stem)
	if len(words) == 2 && (telling[words[0]] && ordinaryNouns[words[1]] || words[1] == "task" && readingVerbs[words[0]]) {
		return false
	}
	return lists.All(words, func(word string) bool { return vagueWords[word] })
}

func checkVagueNames(p *pass) {
	for _, tool := range p.set.Tools {
		if isVague(p.names[tool]) {
			p.report(at(tool), "name the action and its subject, as in search_customer_records", "the name %s could mean anything", tool.Name)
		}
	}
}

// looseVerbs have a sense of their own in a longer name: add_issue_label
// attaches, where create_label makes.
var looseVerbs = setOf(`read write set add remove make`)

func checkMixedVerbs(p *pass) {
	var tools []*model.Tool
	uses, first := map[string]int{}, map[string]*model.Tool{}
	for _, tool := range p.set.Tools {
		n := p.names[tool]
		verb := n.verbWord()
		if rank.UsualVerb(verb) == "" || looseVerbs[verb] && (n.verb > 0 || len(n.words) > 2 || slices.Contains(n.words, "file")) {
			continue
		}
		tools = append(tools, tool)
		uses[verb]++
		first[verb] = cmp.Or(first[verb], tool)
	}
	usual := map[string]string{}
	for _, tool := range tools {
		if verb := p.names[tool].verbWord(); uses[verb] > uses[usual[rank.UsualVerb(verb)]] {
			usual[rank.UsualVerb(verb)] = verb
		}
	}
	for _, tool := range tools {
		n := p.names[tool]
		if want := usual[rank.UsualVerb(n.verbWord())]; want != n.verbWord() {
			renamed := slices.Replace(slices.Clone(n.words), n.verb, n.verb+1, want)
			p.report(at(tool), "write "+strings.Join(renamed, "_"), "%s says %s where %s says %s", tool.Name, n.verbWord(), first[want].Name, want)
		}
	}
}

var fillers = setOf(`info information detail data record`)

// checkSimilarNames lets one difference pass for none, a plural or a filler, but
// not both: get_orders beside get_order_details is clear enough.
func checkSimilarNames(p *pass) {
	first := map[string]*model.Tool{}
	for _, tool := range p.set.Tools {
		n := p.names[tool]
		verb := cmp.Or(rank.UsualVerb(n.verbWord()), n.verbWord())
		// Nouns keep their order: convert_csv_to_json is not convert_json_to_csv.
		singular, bare := "singular "+verb, "bare "+verb
		for i, word := range n.words {
			if i == n.verb || word == "a" || word == "the" {
				continue
			}
			singular += stem(word)
			if !fillers[stem(word)] {
				bare += word
			}
		}
		if other := cmp.Or(first[singular], first[bare]); other != nil {
			p.report(at(tool), "merge them, or put the difference in their names", "the name %s is easily taken for %s", tool.Name, other.Name)
		}
		first[singular], first[bare] = cmp.Or(first[singular], tool), cmp.Or(first[bare], tool)
	}
}

// minNearWords is the length from which one changed word leaves a description
// the same.
const minNearWords = 8

// checkSimilarDescriptions files each description under the hash of its words,
// and of its words less each one, so that no two are ever compared.
func checkSimilarDescriptions(p *pass) {
	seed, first := maphash.MakeSeed(), map[uint64]*model.Tool{}
	for _, tool := range p.set.Tools {
		words := gist(tool.Doc)
		if len(words) == 0 || tool.Deprecated != "" || slices.Contains(words, "deprecated") {
			continue
		}
		var sum uint64
		for _, word := range words {
			sum += maphash.String(seed, word)
		}
		keys, inName := []uint64{sum}, gist(tool.Name)
		for _, word := range words {
			// A word that the name has too is what sets the tool apart.
			if len(words) >= minNearWords && !slices.Contains(inName, word) {
				keys = append(keys, sum-maphash.String(seed, word))
			}
		}
		var other *model.Tool
		for _, key := range keys {
			other, first[key] = cmp.Or(other, first[key]), cmp.Or(first[key], tool)
		}
		if other != nil && !toldApart(tool, other) {
			p.report(at(tool), "say when to choose one over the other", "%s is described in nearly the same words as %s", tool.Name, other.Name)
		}
	}
}

// toldApart reports whether each description speaks of what only its own tool's
// name has, as those of delete_view and delete_dashboard may.
func toldApart(a, b *model.Tool) bool {
	speaks := func(tool, other *model.Tool) (own, mentioned bool) {
		for _, word := range gist(tool.Name) {
			if !slices.Contains(gist(other.Name), word) {
				own, mentioned = true, mentioned || slices.Contains(gist(tool.Doc), word)
			}
		}
		return own, mentioned
	}
	ownA, mentionedA := speaks(a, b)
	ownB, mentionedB := speaks(b, a)
	return a.Doc != b.Doc && (ownA || ownB) && ownA == mentionedA && ownB == mentionedB
}

type nameCase struct {
	name    string
	pattern *regexp.Regexp
	convert func(words []string) string
}

var casings = []nameCase{
	{"snake_case", regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)+$`), func(w []string) string { return strings.Join(w, "_") }},
	{"camelCase", regexp.MustCompile(`^[a-z][a-z0-9]*[A-Z][A-Za-z0-9]*$`), func(w []string) string { return w[0] + capitalised(w[1:]) }},
	{"kebab-case", regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)+$`), func(w []string) string { return strings.Join(w, "-") }},
	{"PascalCase", regexp.MustCompile(`^[A-Z][A-Z0-9]*[a-z][A-Za-z0-9]*$`), capitalised},
}

func capitalised(words []string) string {
	return strings.Join(lists.Map(words, func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }), "")
}

// casingOf returns an index in casings, or -1 for a name that fits several.
func casingOf(name string) int {
	return slices.IndexFunc(casings, func(c nameCase) bool { return c.pattern.MatchString(name) })
}

func checkPropertyCasing(p *pass) {
	counts := make([]int, len(casings))
	for _, s := range p.fields(everything) {
		if i := casingOf(s.field.Name); i >= 0 {
			counts[i]++
		}
	}
	usual := slices.Index(counts, slices.Max(counts))
	for _, s := range p.fields(everything) {
		if i := casingOf(s.field.Name); i >= 0 && i != usual {
			hint := "write " + casings[usual].convert(lowerWords(s.field.Name))
			p.report(s.place, hint, "%s is in %s, and most of the toolset in %s", s.path, casings[i].name, casings[usual].name)
		}
	}
}
