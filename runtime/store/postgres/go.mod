module github.com/toolgen-dev/toolgen/runtime/store/postgres

go 1.26.0

require (
	github.com/jackc/pgx/v5 v5.9.2
	github.com/stretchr/testify v1.12.1
	github.com/toolgen-dev/toolgen v0.0.0-20270103041128-a7b87a25af9f
)

require (
	github.com/go-faster/errors v0.7.1 // indirect
	github.com/go-faster/jx v1.2.0 // indirect
	github.com/jackc/pgpassfile v1.0.0 // indirect
	github.com/jackc/pgservicefile v0.0.0-20240606120523-5a60cdf6a761 // indirect
	github.com/jackc/puddle/v2 v2.2.2 // indirect
	github.com/segmentio/asm v1.2.1 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/toolgen-dev/toolgen => ../../..
