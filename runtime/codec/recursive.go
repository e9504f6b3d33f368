package codec

// Recursive stands for a type that contains itself, until [Define] says what
// that is. Go does not let a variable's initializer refer to the variable.
func Recursive[T any]() Type[T] { return shapeOf((*T)(nil), &forwardNode{}) }

// Define completes a [Recursive] type.
func Define[T any](t, definition Type[T]) { t.node.(*forwardNode).node = definition.node }

type forwardNode struct{ node }

func (n *forwardNode) inner() node { return n.node }
