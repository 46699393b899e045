package schemas_test

import (
	"fmt"
	"log"

	"github.com/idiolect/idiolect/schemas"
)

// A producer sends the value, with the schema in the record's SchemaHeader. A consumer decodes the two.
func Example() {
	value, err := schemas.Marshal(schemas.TransferRequest{ID: "1", Style: "bard", Text: "Go away."})
	if err != nil {
		log.Fatal(err)
	}
	header := schemas.Schema[schemas.TransferRequest]()

	request, err := schemas.Unmarshal[schemas.TransferRequest](value, header)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(request.Style, request.Text)
	// Output: bard Go away.
}
