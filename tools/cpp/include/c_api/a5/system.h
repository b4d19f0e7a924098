// The C API's buffer locks on the 950, and its flags between the cube core and one vector core.
#pragma once
#include "ascendc/base.h"

enum ascMutexExecuteMode { ASC_LOCK_BLOCK, ASC_LOCK_NON_BLOCK };

inline void asc_lock(pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK)
{
    AscendC::emu::issue("get_buf", {pipe, id, mode});
}

inline void asc_unlock(pipe_t pipe, uint8_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK)
{
    AscendC::emu::issue("rls_buf", {pipe, id, mode});
}

inline void asc_sync_intra_arrive(pipe_t pipe, int64_t id) { AscendC::emu::issue("set_intra_block", {pipe, id}); }
inline void asc_sync_intra_wait(pipe_t pipe, int64_t id) { AscendC::emu::issue("wait_intra_block", {pipe, id}); }
