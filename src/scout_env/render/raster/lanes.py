"""`Lanes`, a type of sixteen numbers that compiled code treats as one, with the usual operators.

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
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 16
ALL_LANES = 2**LANES - 1
"""The `bits` of a mask that is true in every lane."""

Lanes: TypeAlias = Any
"""Sixteen float32, int32 or booleans, or one scalar. They exist in compiled code only."""
Emitter: TypeAlias = Callable[[Any, Any, Any, Any], Any]
"""Emits a call's LLVM code from Numba's context, a builder, the signature and the arguments."""

_FAST = ("contract", "arcp", "afn", "nsz")


class LanesType(types.Type):  # type: ignore[misc]
    """Numba's type for sixteen values of one `dtype`."""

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
    """Emits a call of the LLVM intrinsic `name`, whose result has the type `result`."""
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


def primitive(type_of: Callable[..., Any]) -> Callable[[Emitter], Callable[..., Lanes]]:
    """Makes a decorator that turns an emitter of LLVM code into a function for compiled code.

    Args:
        type_of: Takes the Numba types of the function's arguments, and so names those. It returns
            the result's type, or a whole signature if the arguments must be converted.
    """

    def define(emit: Emitter) -> Callable[..., Lanes]:
        type_callable(emit)(lambda context: type_of)
        lower_builtin(emit, types.VarArg(types.Any))(emit)
        return emit

    return define


@primitive(lambda condition, a, b: _common_type(condition, a, b))
def where(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Returns `a` in the lanes where `condition` is true, and `b` in the others."""
    choices = zip(values[1:], signature.args[1:], strict=True)
    a, b = (broadcast(context, builder, *choice, signature.return_type) for choice in choices)
    return builder.select(values[0], a, b)


def _define_choice(comparison: str) -> Callable[..., Lanes]:
    @primitive(lambda a, b: _common_type(a, b))
    def choose(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = _operands(context, builder, values, signature.args)
        return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)

    return choose


minimum = _define_choice("<")
"""Returns the lesser of two floats, or the second where either is NaN."""
maximum = _define_choice(">")
"""Returns the greater of two floats, or the second where either is NaN."""


def _define_function(name: str) -> Callable[..., Lanes]:
    @primitive(lambda x: _common_type(x))
    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (x,) = _operands(context, builder, values, signature.args)
        suffix = f"v{LANES}f32" if isinstance(signature.return_type, LanesType) else "f32"
        return call_llvm(builder, f"llvm.{name}.{suffix}", x.type, x, fastmath=(*_FAST, "ninf"))

    return call


sqrt = _define_function("sqrt")
floor = _define_function("floor")
fence = _define_function("arithmetic.fence")
"""Returns its floats unchanged, and stops LLVM from merging their computation with their use."""


@primitive(lambda x: LanesType(types.int32) if isinstance(x, LanesType) else types.int32)
def to_int(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Rounds `x` towards zero. The caller keeps it within an int32's range."""
    return builder.fptosi(values[0], context.get_value_type(signature.return_type))


@primitive(lambda x: _common_type(x, types.float32))
def to_float(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Converts `x` to float32. Numba would multiply an integer by a float32 in float64."""
    return broadcast(context, builder, values[0], signature.args[0], signature.return_type)
