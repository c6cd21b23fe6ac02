package vm

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/goplus/ixgo"
	"github.com/goplus/reflectx"
	"golang.org/x/tools/go/ssa"
)

// Machine holds the code and the goroutines of one session.
type Machine struct {
	Fset *token.FileSet

	// mu guards everything that compiling touches. Running code takes it only to compile a method on its first call.
	mu       sync.Mutex
	ctx      *ixgo.Context
	prog     *ssa.Program
	interp   *ixgo.Interp
	visitor  visitor
	funcs    map[*ssa.Function]*function
	globals  map[string]any
	cells    map[types.Object]weak.Pointer[Cell]
	library  []*Cell         // the variables of interpreted standard packages
	imported map[string]bool // the compiled packages that have been, or are being, imported
	aliases  int             // how many variables have been given a name of their own

	loader     *loader
	record     *ixgo.TypesRecord
	reflectx   *reflectx.Context
	fillingIn  bool     // whether the method tables being set are the final ones
	methods    sync.Map // methodKey → *function
	successors map[*types.TypeName]*types.Named
	forwards   map[*ssa.Function]*atomic.Pointer[function]
	upgrades   sync.Map     // reflect.Type → reflect.Type
	generation atomic.Int32 // how many times types have been succeeded

	scheduler
}

// Cell is the storage of a variable. The Machine holds it weakly, so a variable lives only as long as its owner or
// some compiled code needs it.
type Cell struct {
	ptr          unsafe.Pointer
	packageLevel bool // whether a declared function uses it, so that it cannot be one of main's
}

// Set makes the cell the variable that pointer points to.
func (c *Cell) Set(pointer any) { c.ptr = reflect.ValueOf(pointer).UnsafePointer() }

// Piece is a type-checked package named main.
type Piece struct {
	Package *types.Package
	Files   []*ast.File
	Info    *types.Info
}

// stderr writes to os.Stderr as it is at the time, since a notebook kernel replaces it.
type stderr struct{}

func (stderr) Write(p []byte) (int, error) { return os.Stderr.Write(p) }

// New returns an empty Machine. It calls report with the failure of a goroutine that outlived the Run that started it.
func New(report func(error)) (*Machine, error) {
	installStubs()
	ctx := ixgo.NewContext(ixgo.SupportMultipleInterp | ixgo.DisableMemo | ixgo.OptionLoadAllImethod)
	m := &Machine{
		Fset:       ctx.FileSet,
		ctx:        ctx,
		prog:       ssa.NewProgram(ctx.FileSet, ssa.InstantiateGenerics|ssa.BareInits),
		cells:      map[types.Object]weak.Pointer[Cell]{},
		reflectx:   reflectx.NewContext(),
		successors: map[*types.TypeName]*types.Named{},
		forwards:   map[*ssa.Function]*atomic.Pointer[function]{},
	}
	m.report = report
	m.loader = &loader{Loader: ctx.Loader}
	m.record = ixgo.NewTypesRecord(ctx, m.reflectx, m.prog, m.loader, m.loader, nil)
	m.reflectx.SetHasImethod(m.needsStub)
	empty := m.prog.CreatePackage(types.NewPackage("main", "main"), nil, nil, false)
	interp, err := ixgo.NewInterp(ctx, empty)
	if err != nil {
		return nil, err
	}
	m.adopt(interp, stderr{})
	m.visitor = visitor{intp: interp, prog: m.prog, seen: map[*ssa.Function]bool{}, base: 100}
	m.override()
	return m, m.teachIterators()
}

// Bind makes c the storage of v, which is either declared by a Piece or made by NewVar. An empty cell is allocated
// when it is first used.
func (m *Machine) Bind(v types.Object, c *Cell) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cells[v] = weak.Make(c)
}

// NewVar returns a variable, stored in c, that later pieces may use.
func (m *Machine) NewVar(name string, t types.Type, c *Cell) *types.Var {
	pkg := types.NewPackage("main", "main")
	v := types.NewVar(token.NoPos, pkg, name, t)
	pkg.Scope().Insert(v)
	m.Bind(v, c)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.prog.CreatePackage(pkg, nil, nil, false)
	return v
}

// TypeOf returns a compiled type as go/types sees it.
func (m *Machine) TypeOf(compiled reflect.Type) (t types.Type, err error) {
	err = m.compiling(func() {
		m.importOwners(compiled, "", map[reflect.Type]bool{})
		t = m.ctx.Loader.(*ixgo.TypesLoader).ToType(compiled)
	})
	return t, err
}

// Value returns a bound variable, which can be set.
func (m *Machine) Value(v types.Object) (value reflect.Value, err error) {
	err = m.compiling(func() { value = m.address(v).Elem() })
	return value, err
}

func (m *Machine) address(v types.Object) reflect.Value {
	c := m.cells[v].Value()
	if c == nil {
		panic(refusal(fmt.Sprintf("this code uses an earlier %s, which no longer exists: enter it again", v.Name())))
	}
	t := m.reflectType(v.Type())
	if c.ptr == nil {
		checkSize(t.Size(), 1)
		c.ptr = reflect.New(t).UnsafePointer()
	}
	return reflect.NewAt(t, c.ptr)
}

// link points ixgo at a variable's storage until the returned function is called. ixgo finds a variable by its package
// and name, and many are called main.x, so each is moved into a package of its own.
func (m *Machine) link(g *ssa.Global) (unlink func()) {
	if g.Pkg.Pkg.Path() == "main" {
		m.aliases++
		g.Pkg = &ssa.Package{Prog: m.prog, Pkg: types.NewPackage("main·"+strconv.Itoa(m.aliases), "main")}
	}
	m.globals[g.String()] = m.address(g.Object()).Interface()
	return func() { delete(m.globals, g.String()) }
}

// Load compiles a piece. Its function init sets its variables and runs its init functions.
func (m *Machine) Load(p Piece) error {
	return m.compiling(func() {
		m.createLibraries()
		pkg := m.prog.CreatePackage(p.Package, p.Files, p.Info, false)
		pkg.Build()
		m.compile(pkg.Func("init"))
		for _, obj := range p.Info.Defs {
			switch obj := obj.(type) {
			case *types.Func:
				if fn := m.prog.FuncValue(obj); fn != nil && fn.TypeParams().Len() == 0 && obj.Name() != "_" {
					m.compile(fn)
				}
			case *types.TypeName:
				if named, ok := obj.Type().(*types.Named); ok && obj.Parent() == p.Package.Scope() && isValueType(named) {
					m.reflectType(named)
				}
			}
		}
	})
}

// Declared returns the interpreted function that f is, or nil if f is anything else, such as a closure.
func Declared(f any) types.Object {
	if c := closureOf(nil, f); c != nil && len(c.pfn.Fn.FreeVars) == 0 && c.pfn.Fn.Origin() == nil && c.pfn.Fn.Synthetic == "" {
		return c.pfn.Fn.Object()
	}
	return nil
}

func isValueType(t *types.Named) bool {
	constraint, ok := t.Underlying().(*types.Interface)
	return t.TypeParams() == nil && (!ok || constraint.IsMethodSet())
}

// Func returns a function of a loaded piece, to be called within Run. The Machine then forgets the function, which
// would otherwise keep every variable that it mentions alive.
func (m *Machine) Func(p Piece, name string) func(args ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fn := m.prog.Package(p.Package).Func(name)
	f := m.funcs[fn]
	m.forget(fn)
	return func(args ...any) { callFunction(m.interp, m.current().root, f, args, nil) }
}

// Drop lets go of a piece that declares nothing for later pieces. An SSA program would keep all its code for ever.
func (m *Machine) Drop(p Piece) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.forwards, m.prog.Package(p.Package).Func(Body))
	delete(*private[map[*types.Package]*ssa.Package](m.prog, "packages"), p.Package)
}

// forget drops the Machine's hold on a compiled function. Code that calls it still can.
func (m *Machine) forget(fn *ssa.Function) {
	delete(m.funcs, fn)
	delete(m.visitor.seen, fn)
	for _, inner := range fn.AnonFuncs {
		m.forget(inner)
	}
}

// refusal is a reason why the Machine will not run something.
type refusal string

func (r refusal) Error() string { return string(r) }

// compiling runs work under the lock. The SSA builder and ixgo panic on what they cannot handle.
func (m *Machine) compiling(work func()) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = p
		default:
			err = fmt.Errorf("the interpreter cannot run this (a gonb notebook can): %v", p)
		}
	}()
	work()
	return nil
}

// mustCompile is compiling for running code, which a failure stops.
func (m *Machine) mustCompile(work func()) {
	if err := m.compiling(work); err != nil {
		m.fail(nil, err)
	}
}
