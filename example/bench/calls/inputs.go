package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// An input is the arguments of one call.
type input struct {
	name, tool string
	arguments  []byte
}

func (in input) String() string { return fmt.Sprintf("%s, %d bytes", in.name, len(in.arguments)) }

// usualInputs are a small, a medium and a large call, and one with three mistakes.
// Given a folder, it takes them from the files there that have their names.
func usualInputs(dir string) ([]input, error) {
	inputs := []input{
		{"small", "quote_refund", []byte(`{"order_id":"ord_k3m9x2p7q4w8","amount_cents":1450,"idempotency_key":"c81d4e2e-bcf2-11e6","reason":"The lid was cracked too"}`)},
		{"medium", "quote_order", orderOf(10)},
		{"large", "quote_order", orderOf(1000)},
		{"invalid", "quote_refund", []byte(`{"order_id":"#4471","amount_cents":-5,"reason":"The lid was cracked"}`)},
	}
	for i := 0; dir != "" && i < len(inputs); i++ {
		var err error
		if inputs[i].arguments, err = os.ReadFile(filepath.Join(dir, inputs[i].name+".json")); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// mistakes are what every contender has to refuse. Only toolgen also refuses a
// repeated key.
var mistakes = []input{
	{"an unknown field", "count_readings", []byte(`{"readings":[],"unit":"m"}`)},
	{"a missing number", "count_readings", []byte(`{"readings":[{"place":"a"}]}`)},
	{"a missing string", "count_readings", []byte(`{"readings":[{"value":1}]}`)},
	{"a missing inner field", "echo_drawing", []byte(`{"layers":[{"name":"a","visible":true,"origin":{"x":1}}]}`)},
	{"an item out of range", "echo_drawing", []byte(`{"pixels":[[256]]}`)},
	{"a map's value out of range", "echo_drawing", []byte(`{"counts":{"a":-1}}`)},
	{"another branch's field", "echo_drawing", []byte(`{"shapes":[{"kind":"circle","radius":1,"text":"a"}]}`)},
	{"a raw line break", "echo_drawing", []byte("{\"scripts\":[\"\n\"]}")},
}

// otherInputs have shapes that the usual ones lack.
func otherInputs() ([]input, error) {
	var pretty bytes.Buffer
	err := json.Indent(&pretty, orderOf(10), "", "  ")
	random := rand.New(rand.NewPCG(1, 2))
	drawing := func(name, format string, n int, item func(int) string) input {
		return input{name, "echo_drawing", fmt.Appendf(nil, format, join(n, item))}
	}
	readings := func(n int) input {
		return input{fmt.Sprint(n, " readings"), "count_readings", fmt.Appendf(nil, `{"readings": [%s]}`, join(n, func(i int) string {
			samples := []string{"", fmt.Sprintf(`"samples": %d, `, 1+random.IntN(500))}[i%2]
			return fmt.Sprintf(` {"value": %.3f, %s"place": "Zürich Süd %d"}`, random.Float64()*100, samples, i)
		}))}
	}
	return append([]input{
		{"pretty-printed", "quote_order", pretty.Bytes()},
		drawing("unions in and out", `{"shapes":[%s]}`, 200, func(i int) string {
			if i%2 == 0 {
				return fmt.Sprintf(`{"kind":"circle","radius":%.2f}`, 1+random.Float64()*90)
			}
			return fmt.Sprintf(`{"kind":"label","text":"Room %d"}`, i)
		}),
		drawing("floats in and out", `{"points":[%s]}`, 1000, func(int) string { return fmt.Sprintf("%.5f", random.Float64()*360-180) }),
		drawing("a map in and out", `{"counts":{%s}}`, 200, func(i int) string { return fmt.Sprintf(`"bin-%d-%d":%d`, random.IntN(99), i, i) }),
		drawing("non-ASCII text in and out", `{"shapes":[{"kind":"label","text":"%s"}]}`, 500, func(int) string { return "заказ доставлен 注文が届きました" }),
		readings(10),
		readings(1000),
		drawing("escaped text in and out", `{"scripts":[%s]}`, 50, func(i int) string {
			return fmt.Sprintf("%q", strings.Repeat(fmt.Sprintf("if n == %d {\n\tprint(\"done\")\n}\n", i), 8))
		}),
		drawing("a grid in and out", `{"pixels":[%s]}`, 64, func(int) string {
			return "[" + join(64, func(int) string { return fmt.Sprint(random.IntN(256)) }) + "]"
		}),
		drawing("nested objects in and out", `{"layers":[%s]}`, 200, func(i int) string {
			return fmt.Sprintf(`{"name":"layer %d","visible":%t,"origin":{"x":%d,"y":%d}}`, i, i%3 > 0, random.IntN(4000)-2000, random.IntN(4000)-2000)
		}),
	}, untunedInputs(random)...), err
}

// untunedInputs were drawn after the tuning, as a check on it.
func untunedInputs(random *rand.Rand) []input {
	plan := func(name, format string, n int, item func(int) string) input {
		return input{name, "echo_plan", fmt.Appendf(nil, format, join(n, item))}
	}
	var tree func(depth int) string
	tree = func(depth int) string {
		if depth == 0 {
			return fmt.Sprintf(`{"title":"Step %d","done":%t}`, random.IntN(100), random.IntN(2) == 0)
		}
		return `{"title":"A part of the move","parts":[` + join(3, func(int) string { return tree(depth - 1) }) + "]}"
	}
	return []input{
		plan("times and nulls in and out", `{"events":[%s]}`, 100, func(i int) string {
			room := []string{"null", `"Small hall"`}[random.IntN(2)]
			return fmt.Sprintf(`{"minutes":%d,"room":%s,"starts":"2027-03-%02dT%02d:30:00Z","title":"Review %d"}`,
				15+random.IntN(90), room, 1+random.IntN(28), random.IntN(24), i)
		}),
		plan("a tree in and out", `{"tasks":[%s]}`, 2, func(int) string { return tree(4) }),
		plan("a map of lists in and out", `{"teams":{%s}}`, 40, func(i int) string {
			return fmt.Sprintf(`"team-%d":[%s]`, i, join(1+random.IntN(9), func(int) string { return fmt.Sprintf(`"user_%05d"`, random.IntN(99999)) }))
		}),
	}
}

func orderOf(items int) []byte {
	random := rand.New(rand.NewPCG(uint64(items), 0))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	return fmt.Appendf(nil, `{"order_id":"ord_k3m9x2p7q4w8","currency":"GBP","gift":true,"notes":%q,`+
		`"address":{"name":"Sample Café","line1":"1 Example Street","line2":"Unit 4, rear door","city":"Exampleton","postal_code":"EX1 1EX","country":"GB"},"items":[%s]}`,
		strings.Repeat("Use the door marked \"Café\" and ring twice, since the front bell is broken.\n", 4),
		join(items, func(int) string {
			return fmt.Sprintf(`{"sku":"SKU-%08X","name":"%s",%s"unit_price_cents":%d,"category":"%s"}`, random.Uint32(),
				pick("Cast-iron pan", "Kite", "Jalapeño relish", "Atlas of rivers", "Linen napkins", "Jigsaw puzzle"),
				pick(``, `"quantity":2,`, `"quantity":5,`, `"quantity":7,`, `"quantity":12,`), random.IntN(50000), pick("book", "home", "toy", "food", "other"))
		}))
}

func join(n int, item func(int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return strings.Join(items, ",")
}
