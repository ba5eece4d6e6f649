// While times are measured, work waits on the card behind a gate until the host needs some of it.
//
// The kit makes the host slow. Without the gate each operation would be over before the next one came, and
// a timeline would show no overlap where a plain run has plenty.
#pragma once

#include "runtime/gpu/driver.h"

// Makes the stream's next work wait for the gate, which closes if it was open.
void gate_hold(CUstream stream);

// Call before waiting for the card. A gate that is forgotten opens by itself.
void gate_open(void);
