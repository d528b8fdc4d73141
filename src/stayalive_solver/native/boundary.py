"""How Python calls a kernel.

Each kernel gets a wrapper, which is written here in LLVM code and is compiled with it. To Python the wrapper
is a built-in function. It takes the arguments apart as the kernel's annotations say: an integer becomes a
word, an array or a record becomes its address and shape, and a tuple becomes its members. Anything of
another dtype, shape or layout raises TypeError before the kernel starts. The wrapper uses only CPython's
stable ABI, so one object file serves every version of Python and of NumPy.
"""

import ctypes
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np
from llvmlite import ir

from .llvm import call_external

_WORD, _INT, _OBJECT = ir.IntType(64), ir.IntType(32), ir.IntType(8).as_pointer()
_NULL = _OBJECT(None)
# These are the fields of Py_buffer, of which the first is the address and the eighth is the shape.
_BUFFER = ir.LiteralStructType([_OBJECT, _OBJECT, _WORD, _WORD, _INT, _INT, _OBJECT, _WORD.as_pointer()] * 2)
_BUFFER_ADDRESS, _BUFFER_DIMENSIONS, _BUFFER_SHAPE = 0, 5, 7
_C_CONTIGUOUS, _EQUAL, _VARARGS = 0x38, 2, 1  # PyBUF_C_CONTIGUOUS, Py_EQ and METH_VARARGS

# A wrapper cannot name Python objects, so it is given these, and then its arrays' dtypes, as its `self`.
_CONSTANTS = (None, TypeError, IndexError, "dtype")


class ArrayKind(NamedTuple):
    """A record has no dimensions."""

    dtype: np.dtype[Any]
    dimensions: int


class TupleKind(NamedTuple):
    """`named` is the class of a named tuple, and None for a plain one."""

    named: type | None
    members: dict[str, "Kind"]


Kind = type[int] | type[bool] | ArrayKind | TupleKind


class Buffer(NamedTuple):
    """An array or a record that has passed its check."""

    address: ir.Value
    shape: list[ir.Value]


def _kind_of(name: str, annotation: Any) -> Kind:
    if annotation in (int, bool):
        return annotation
    if get_origin(annotation) is Annotated:
        base, dtype, *dimensions = get_args(annotation)
        return ArrayKind(np.dtype(dtype), 0 if base is Any else (dimensions or [1])[0])
    if get_origin(annotation) is tuple:
        return _tuple_of(None, {str(place): member for place, member in enumerate(get_args(annotation))})
    if hasattr(annotation, "_fields"):
        return _tuple_of(annotation, annotation.__annotations__)
    raise TypeError(f"a kernel cannot take {name}: {annotation}. An array or a record needs its dtype.")


def _tuple_of(named: type | None, annotations: dict[str, Any]) -> TupleKind:
    members = {name: _kind_of(name, each) for name, each in annotations.items() if name != "return"}
    return TupleKind(named, members)


def parameters_of(kernel: Callable[..., Any]) -> TupleKind:
    return _tuple_of(None, kernel.__annotations__)


def _dtypes_in(kind: Kind) -> Iterator[np.dtype[Any]]:
    if isinstance(kind, ArrayKind):
        yield kind.dtype
    elif isinstance(kind, TupleKind):
        for member in kind.members.values():
            yield from _dtypes_in(member)


def _array_check(module: ir.Module) -> ir.Function:
    """A function of (value, "dtype", dtype, dimensions, buffer), which fills the buffer in if all fits."""
    if "is_array" in module.globals:
        return module.globals["is_array"]
    signature = ir.FunctionType(ir.IntType(1), [_OBJECT, _OBJECT, _OBJECT, _INT, _WORD.as_pointer()])
    check = ir.Function(module, signature, "is_array")
    check.attributes.add("noinline")
    builder, (value, attribute, wanted, dimensions, out) = (
        ir.IRBuilder(check.append_basic_block()),
        check.args,
    )
    view = builder.alloca(_BUFFER)

    def require(condition: ir.Value) -> None:
        with builder.if_then(builder.not_(condition)):
            builder.ret(ir.IntType(1)(0))

    def field(number: int) -> ir.Value:
        return builder.load(builder.gep(view, [_INT(0), _INT(number)]))

    dtype = call_external(builder, "PyObject_GetAttr", _OBJECT, value, attribute)
    require(builder.icmp_unsigned("!=", dtype, _NULL))
    is_equal = call_external(builder, "PyObject_RichCompareBool", _INT, dtype, wanted, _INT(_EQUAL))
    call_external(builder, "Py_DecRef", ir.VoidType(), dtype)
    require(builder.icmp_signed("==", is_equal, _INT(1)))
    status = call_external(builder, "PyObject_GetBuffer", _INT, value, view, _INT(_C_CONTIGUOUS))
    require(builder.icmp_signed("==", status, _INT(0)))
    fits = builder.icmp_signed("==", field(_BUFFER_DIMENSIONS), dimensions)
    builder.store(builder.ptrtoint(field(_BUFFER_ADDRESS), _WORD), out)
    for axis in range(2):
        with builder.if_then(builder.icmp_signed(">", field(_BUFFER_DIMENSIONS), _INT(axis))):
            size = builder.load(builder.gep(field(_BUFFER_SHAPE), [_INT(axis)]))
            builder.store(size, builder.gep(out, [_INT(1 + axis)]))
    # The address stays good without the buffer, since the caller's tuple of arguments holds the array.
    call_external(builder, "PyBuffer_Release", ir.VoidType(), view)
    builder.ret(fits)
    return check


class Wrapper:
    """Writes one kernel's wrapper into a module. The compiler adds the call, and then calls `finish`."""

    def __init__(self, module: ir.Module, kernel: Callable[..., Any], releases_gil: bool) -> None:
        self.function = ir.Function(module, ir.FunctionType(_OBJECT, [_OBJECT] * 2), symbol_of(kernel))
        self.builder = ir.IRBuilder(self.function.append_basic_block())
        self._name, self._dtypes_read = kernel.__name__, 0
        self._words = self.builder.alloca(_WORD, 3)
        self.arguments: list[Any] = self._unpack(self.function.args[1], parameters_of(kernel), "")
        """For each parameter: a word, a `Buffer`, or for a tuple a list of these."""
        self._thread = self._call("PyEval_SaveThread", _OBJECT) if releases_gil else None

    def _call(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        return call_external(self.builder, name, result, *arguments)

    def _item(self, items: ir.Value, place: int) -> ir.Value:
        return self._call("PyTuple_GetItem", _OBJECT, items, _WORD(place))

    def _constant(self, value: object) -> ir.Value:
        return self._item(self.function.args[0], _CONSTANTS.index(value))

    def _raise_if(self, condition: ir.Value, error: type[Exception], message: str) -> None:
        module, text = self.builder.module, bytearray(f"{self._name}: {message}\0".encode())
        kind = ir.ArrayType(ir.IntType(8), len(text))
        stored = ir.GlobalVariable(module, kind, module.get_unique_name("message"))
        stored.initializer, stored.global_constant, stored.linkage = kind(text), True, "private"
        with self.builder.if_then(condition, likely=False):
            self._call("PyErr_SetString", ir.VoidType(), self._constant(error), stored.bitcast(_OBJECT))
            self.builder.ret(_NULL)

    def _unpack(self, value: ir.Value, kind: Kind, path: str) -> Any:
        builder = self.builder
        if isinstance(kind, TupleKind):
            is_wrong = builder.icmp_signed(
                "!=", self._call("PyTuple_Size", _WORD, value), _WORD(len(kind.members))
            )
            self._raise_if(
                is_wrong, TypeError, f"{path or 'the arguments'} must be {len(kind.members)} values"
            )
            return [
                self._unpack(self._item(value, place), member, f"{path}.{name}".lstrip("."))
                for place, (name, member) in enumerate(kind.members.items())
            ]
        if isinstance(kind, ArrayKind):
            return self._unpack_array(value, kind, path)
        word = self._call("PyLong_AsLongLong", _WORD, value)
        has_failed = builder.icmp_unsigned("!=", self._call("PyErr_Occurred", _OBJECT), _NULL)
        self._raise_if(has_failed, TypeError, f"{path} must be an integer of at most 64 bits, with its sign")
        return builder.icmp_signed("!=", word, _WORD(0)) if kind is bool else word

    def _unpack_array(self, value: ir.Value, kind: ArrayKind, path: str) -> Buffer:
        builder, dtype = self.builder, self._item(self.function.args[0], len(_CONSTANTS) + self._dtypes_read)
        self._dtypes_read += 1
        checked = value, self._constant("dtype"), dtype, _INT(kind.dimensions), self._words
        what = f"a contiguous {kind.dimensions}-dimensional array" if kind.dimensions else "a record"
        of = "its declared dtype" if kind.dtype.names else kind.dtype.name
        is_wrong = builder.not_(builder.call(_array_check(builder.module), checked))
        self._raise_if(is_wrong, TypeError, f"{path} must be {what} of {of}")
        address, *shape = (
            builder.load(builder.gep(self._words, [_INT(at)])) for at in range(1 + kind.dimensions)
        )
        return Buffer(address, shape)

    def finish(self, is_out_of_bounds: ir.Value, result: Any) -> None:
        """`result` is None, a boolean, a word, or for a tuple a list of these."""
        if self._thread is not None:
            self._call("PyEval_RestoreThread", ir.VoidType(), self._thread)
        self._raise_if(is_out_of_bounds, IndexError, "an index is out of bounds")
        self.builder.ret(self._pack(result))

    def _pack(self, result: Any) -> ir.Value:
        builder = self.builder
        if result is None:
            self._call("Py_IncRef", ir.VoidType(), none := self._constant(None))
            return none
        if isinstance(result, list):
            packed = self._call("PyTuple_New", _OBJECT, _WORD(len(result)))
        elif result.type == _WORD:
            packed = self._call("PyLong_FromLongLong", _OBJECT, result)
        else:
            packed = self._call("PyBool_FromLong", _OBJECT, builder.zext(result, _WORD))
        with builder.if_then(builder.icmp_unsigned("==", packed, _NULL), likely=False):
            builder.ret(_NULL)  # Python has no memory left, and has set the error.
        for place, member in enumerate(result if isinstance(result, list) else ()):
            self._call("PyTuple_SetItem", _INT, packed, _WORD(place), self._pack(member))
        return packed


def symbol_of(kernel: Callable[..., Any]) -> str:
    """The wrapper's name in the object file."""
    return f"stayalive_{kernel.__name__}"


class _MethodDefinition(ctypes.Structure):
    """CPython's PyMethodDef."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


def as_builtin(kernel: Callable[..., Any], address: int, owner: object) -> Callable[..., Any]:
    """The wrapper at this address, as a function. It keeps the `owner` of the machine code alive."""
    definition = _MethodDefinition(kernel.__name__.encode(), address, _VARARGS, None)
    constants = (*_CONSTANTS, *_dtypes_in(parameters_of(kernel)), definition, owner)
    # The definition must outlive the function even while Python shuts down, so it is never freed.
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(constants))
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p)
    return signature(("PyCFunction_NewEx", ctypes.pythonapi))(ctypes.addressof(definition), constants, None)
