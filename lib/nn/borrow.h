/* Plans of one net at two sizes need its weights packed only once. */
#ifndef GRABAR_NN_BORROW_H
#define GRABAR_NN_BORROW_H

#include <grabar/nn.h>

/* In place of gr_plan_load, for inference. `lender` is loaded, has the same net and instruction
 * set, and outlives the plan, which may not be loaded again. */
void gr_plan_borrow(gr_plan *plan, const gr_plan *lender);

#endif
