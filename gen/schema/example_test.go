package schema_test

import (
	"fmt"

	"github.com/toolgen-dev/toolgen/defs/model"
	"github.com/toolgen-dev/toolgen/gen/schema"
)

func ExampleType() {
	limit := &model.Type{Kind: model.Int, Min: &model.Bound{Value: "1"}, Max: &model.Bound{Value: "50"}}
	fmt.Println(string(schema.Type(limit)))
	// Output: {"type":"integer","minimum":1,"maximum":50,"description":"1 to 50."}
}
