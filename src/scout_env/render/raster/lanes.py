"""Sixteen numbers that compiled code treats as one, with the usual operators.

They are LLVM vectors, so the code is SIMD by construction, in whatever registers the CPU has.
Scalars broadcast as in NumPy. The arithmetic here also takes scalars alone, so a function that is
written with it serves one pixel as well as sixteen.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
ALL_LANES = 2**LANES - 1
"""The `bits` of a mask that is true in every lane."""

Lanes: TypeAlias = Any
"""Sixteen float32, int32 or booleans, or one scalar. They exist in compiled code only."""

_FAST = ("contract", "arcp", "afn", "nsz")


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, LANES))


def broadcast(context: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """Emits the conversion of a scalar or of lanes to the type `target`."""
    if not isinstance(target, LanesType):
        return context.cast(builder, value, source, target)
    vector = context.get_value_type(target)
    if isinstance(source, LanesType):
        return value if source == target else builder.sitofp(value, vector)
    scalar = context.cast(builder, value, source, target.dtype)
    first = builder.insert_element(vector(ir.Undefined), scalar, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any, **options: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, name)
    return builder.call(function, arguments, **options)


def _common_type(*operands: Any) -> Any:
    dtypes = [getattr(operand, "dtype", operand) for operand in operands]
    if any(isinstance(dtype, types.Float) for dtype in dtypes):
        dtype = types.float32
    else:
        dtype = types.int32 if any(isinstance(d, types.Integer) for d in dtypes) else types.boolean
    return LanesType(dtype) if any(isinstance(o, LanesType) for o in operands) else dtype


def _is_float(operand: Any) -> bool:
    return isinstance(getattr(operand, "dtype", operand), types.Float)


def _operands(context: Any, builder: Any, values: Any, sources: Any) -> list[Any]:
    common = _common_type(*sources)
    return [
        broadcast(context, builder, *pair, common) for pair in zip(values, sources, strict=True)
    ]


def _define_operator(name: str, on_ints: str | None, on_floats: str | None) -> None:
    compares = name in ("lt", "le", "gt", "ge", "eq")

    def result_type(a: Any, b: Any) -> Any:
        operands = (LanesType, types.Number, types.Boolean)
        if not (isinstance(a, operands) and isinstance(b, operands)):
            return None
        common = _common_type(a, b)
        if not isinstance(common, LanesType) or not (on_floats if _is_float(common) else on_ints):
            return None
        return LanesType(types.boolean) if compares else common

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = _operands(context, builder, values, signature.args)
        if _is_float(_common_type(*signature.args)):
            if compares:
                return builder.fcmp_ordered(on_floats, a, b)
            return getattr(builder, str(on_floats))(a, b, flags=_FAST)
        if compares:
            return builder.icmp_signed(on_ints, a, b)
        return getattr(builder, str(on_ints))(a, b)

    for prefix in ("",) if compares else ("", "i"):
        function = getattr(operator, f"__{prefix}{name}__")
        type_callable(function)(lambda context: result_type)
        for scalar in (types.Number, types.Boolean):
            lower_builtin(function, LanesType, scalar)(emit)
            lower_builtin(function, scalar, LanesType)(emit)
        lower_builtin(function, LanesType, LanesType)(emit)


for _operator in (
    ("add", "add", "fadd"),
    ("sub", "sub", "fsub"),
    ("mul", "mul", "fmul"),
    ("truediv", None, "fdiv"),
    ("and", "and_", None),
    ("or", "or_", None),
    ("lshift", "shl", None),
    ("rshift", "lshr", None),
    ("lt", "<", "<"),
    ("le", "<=", "<="),
    ("gt", ">", ">"),
    ("ge", ">=", ">="),
    ("eq", "==", "=="),
):
    _define_operator(*_operator)


def primitive(definition: Callable[..., Any]) -> Callable[..., Lanes]:
    """A function that is written in LLVM's terms: from types to a signature and an emitter."""
    function: Callable[..., Lanes] = intrinsic(definition)
    return function


@primitive
def where(_: Any, condition: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = zip(values[1:], signature.args[1:], strict=True)
        result = signature.return_type
        return builder.select(
            values[0], *(broadcast(context, builder, *c, result) for c in choices)
        )

    return _common_type(condition, a, b)(condition, a, b), emit


def _emit_choice(comparison: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = _operands(context, builder, values, signature.args)
        return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)

    return emit


@primitive
def minimum(_: Any, a: Any, b: Any) -> Any:
    """Of floats. It is `b` where either is NaN."""
    return _common_type(a, b)(a, b), _emit_choice("<")


@primitive
def maximum(_: Any, a: Any, b: Any) -> Any:
    """Of floats. It is `b` where either is NaN."""
    return _common_type(a, b)(a, b), _emit_choice(">")


def _emit_function(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (x,) = _operands(context, builder, values, signature.args)
        suffix = f"v{LANES}f32" if isinstance(signature.return_type, LanesType) else "f32"
        return call_llvm(builder, f"llvm.{name}.{suffix}", x.type, x, fastmath=(*_FAST, "ninf"))

    return emit


@primitive
def sqrt(_: Any, x: Any) -> Any:
    return _common_type(x)(x), _emit_function("sqrt")


@primitive
def floor(_: Any, x: Any) -> Any:
    return _common_type(x)(x), _emit_function("floor")


@primitive
def fence(_: Any, x: Any) -> Any:
    """These floats. The compiler does not merge how they are made with how they are used."""
    return _common_type(x)(x), _emit_function("arithmetic.fence")


@primitive
def to_int(_: Any, x: Any) -> Any:
    """Rounds towards zero. The caller keeps `x` within an int32's range."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fptosi(values[0], context.get_value_type(signature.return_type))

    return (LanesType(types.int32) if isinstance(x, LanesType) else types.int32)(x), emit


@primitive
def to_float(_: Any, x: Any) -> Any:
    """As float32. Numba would compute a scalar integer times a float32 in float64."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return broadcast(context, builder, values[0], x, signature.return_type)

    return _common_type(x, types.float32)(x), emit
