// Package engine evaluates Go an input at a time, keeping variables, functions and types between inputs. It knows
// nothing of terminals: programs write to os.Stdout, and values, notes and errors are returned.
//
// A program gives the same result as under go run, however it is cut into inputs. The statements of all inputs are the
// body of one main function, and the declarations are at package level. Where Go has no answer, because a name is
// declared twice, the rules are these:
//
//   - A new variable or constant shadows the old one. Code that used the old one keeps it.
//   - A new function, method or type replaces the old one, and the declarations that depend on it are checked again.
//   - A declaration that needs something not yet declared waits for it.
//
// An input that does not compile changes nothing. One that fails while running keeps what it had finished.
//
// Read session.go first. An input is cut into items (split.go), which are ordered into steps (plan.go): runs of
// declarations (declare.go, dependents.go, waiting.go) or of statements (statements.go). Each step is type-checked as a
// package of its own (check.go) against the names so far (scope.go), and run by internal/vm. Code that is
// still being typed is looked at in complete.go, inspect.go and typing.go.
package engine
