#include "traces/recorder/core/latencies.h"

/* Round figures that hold, to a cycle or two, for AMD's and Intel's cores since 2020. */
enum { SIMPLE = 1, VECTOR = 2, MULTIPLY = 3, FLOATING = 3, CONVERT = 5, DIVIDE = 13, ROOT = 18 };

UInt latency_of(IROp operation, IRType result)
{
    switch (operation) {
    case Iop_32Uto64:
    case Iop_16Uto64:
    case Iop_8Uto64:
    case Iop_16Uto32:
    case Iop_8Uto32:
    case Iop_1Uto64:
    case Iop_1Uto32:
    case Iop_1Uto8:
    case Iop_32Sto64:
    case Iop_64to32:
    case Iop_64to16:
    case Iop_64to8:
    case Iop_64to1:
    case Iop_32to16:
    case Iop_32to8:
    case Iop_32to1:
    case Iop_64UtoV128:
    case Iop_32UtoV128:
    case Iop_V128to64:
    case Iop_V256toV128_0:
    case Iop_ReinterpF64asI64:
    case Iop_ReinterpI64asF64:
        return 0; /* a move or a load does these in passing */
    case Iop_Mul8 ... Iop_Mul64:
    case Iop_MullS8 ... Iop_MullU64:
        return MULTIPLY;
    case Iop_DivU32 ... Iop_DivModU32to32:
    case Iop_DivF64:
    case Iop_Div32F0x4:
    case Iop_Div64F0x2:
    case Iop_Div32Fx4:
    case Iop_Div64Fx2:
    case Iop_Div32Fx8:
    case Iop_Div64Fx4:
        return DIVIDE;
    case Iop_SqrtF64:
    case Iop_Sqrt32F0x4:
    case Iop_Sqrt64F0x2:
    case Iop_Sqrt32Fx4:
    case Iop_Sqrt64Fx2:
    case Iop_Sqrt32Fx8:
    case Iop_Sqrt64Fx4:
        return ROOT;
    case Iop_F64toI16S ... Iop_F64toF32:
        return CONVERT;
    case Iop_Add32F0x4:
    case Iop_Sub32F0x4:
    case Iop_Mul32F0x4:
    case Iop_Add64F0x2:
    case Iop_Sub64F0x2:
    case Iop_Mul64F0x2:
    case Iop_Add32Fx4:
    case Iop_Sub32Fx4:
    case Iop_Mul32Fx4:
    case Iop_Add64Fx2:
    case Iop_Sub64Fx2:
    case Iop_Mul64Fx2:
    case Iop_Add32Fx8:
    case Iop_Sub32Fx8:
    case Iop_Mul32Fx8:
    case Iop_Add64Fx4:
    case Iop_Sub64Fx4:
    case Iop_Mul64Fx4:
    case Iop_CmpF64:
    case Iop_GetMSBs8x16:
        return FLOATING;
    default:
        if (result == Ity_F32 || result == Ity_F64)
            return FLOATING;
        return result == Ity_V128 || result == Ity_V256 ? VECTOR : SIMPLE;
    }
}
