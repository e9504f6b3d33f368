package codec

// entries works on a map with values of some type. Each m points to such a map.
type entries interface {
	// create makes the map, and returns the keys that stood more than once.
	create(m pointer, keys []string, values sliceHeader) (repeated []string)
	count(m pointer) int
	keys(m pointer) []string
	resized(values sliceHeader, capacity int) sliceHeader
	// load copies the value of key to v, and reports whether there is one.
	load(m pointer, key string, v pointer) bool
	// each copies each value to v, and calls visit with its key.
	each(m, v pointer, visit func(key string))
}

type entriesOf[T any] struct{}

func (entriesOf[T]) create(m pointer, keys []string, values sliceHeader) (repeated []string) {
	entries := make(map[string]T, len(keys))
	for i, value := range *as[[]T](pointerOf(&values)) {
		entries[keys[i]] = value
		if len(entries)+len(repeated) == i {
			repeated = append(repeated, keys[i])
		}
	}
	*as[map[string]T](m) = entries
	return repeated
}

func (entriesOf[T]) resized(values sliceHeader, capacity int) sliceHeader {
	return resized[T](values, capacity)
}

func (entriesOf[T]) count(m pointer) int { return len(*as[map[string]T](m)) }

func (entriesOf[T]) keys(m pointer) []string {
	entries := *as[map[string]T](m)
	keys := make([]string, 0, len(entries))
	for key := range entries {
		keys = append(keys, key)
	}
	return keys
}

func (entriesOf[T]) load(m pointer, key string, v pointer) (ok bool) {
	*as[T](v), ok = (*as[map[string]T](m))[key]
	return ok
}

func (entriesOf[T]) each(m, v pointer, visit func(string)) {
	for key, value := range *as[map[string]T](m) {
		*as[T](v) = value
		visit(key)
	}
}
