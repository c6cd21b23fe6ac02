package tensor

import "github.com/weft/weft/tensor/internal/graph"

// table lists every element-wise op. A saved kernel recipe finds its ops here, and the tests walk it on every device.
var table = []*graph.Op{
	&addOp.Op, &subOp.Op, &mulOp.Op, &divOp.Op, &powOp.Op, &negOp.Op, &absOp.Op, &signOp.Op, &floorOp.Op,
	&maximumOp.Op, &minimumOp.Op, &reluOp.Op,
	&expOp.Op, &expm1Op.Op, &logOp.Op, &log1pOp.Op, &sqrtOp.Op, &sinOp.Op, &cosOp.Op, &tanhOp.Op, &sigmoidOp.Op,
	&erfOp.Op, &normCDFOp.Op, &erfcOp.Op, &erfinvOp.Op, &exp2Op.Op, &log2Op.Op, &log10Op.Op, &rsqrtOp.Op, &softplusOp.Op,
	&tanOp.Op, &asinOp.Op, &acosOp.Op, &atanOp.Op, &atan2Op.Op, &hypotOp.Op,
	&sinhOp.Op, &coshOp.Op, &asinhOp.Op, &acoshOp.Op, &atanhOp.Op,
	&ceilOp.Op, &roundOp.Op, &truncOp.Op, &floorDivOp.Op, &modOp.Op, &xorOp.Op, sortKeyOp, rankOp,
	inRangeOp, graph.FromEitherEnd,
	&eqOp.Op, &ltOp.Op, &gtOp.Op, &leOp.Op, &geOp.Op, &andOp.Op, &orOp.Op, &notOp.Op, &whereOp.Op,
	uniform32Op, uniform64Op, normal32Op, normal64Op,
}
