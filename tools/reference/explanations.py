"""What each finding means, with a kernel that has it and the same kernel without it."""

from typing import NamedTuple


class Explanation(NamedTuple):
    text: str
    example: str
    """A line that starts with - is only in the wrong kernel, and one with + only in the right one."""
    options: str = ""
    is_cpp: bool = False
    """Whether the example is a whole program for `ascemu exec`."""

    def lines(self, right: bool) -> list[tuple[str, bool]]:
        """Of one kernel, each with whether the other lacks it."""
        lines = self.example.strip("\n").split("\n")
        return [(line[2:], line[:1] in ("+", "-")) for line in lines if line[:1] != "+-"[right]]


EXPLANATIONS = {
    "race": Explanation(
        "The pipes of a core run at the same time, and the hardware compares no addresses between them, so the order "
        "of the text means nothing. It takes a set_flag on the first pipe after its access, and the wait_flag on the "
        "second pipe before its own. That holds both ways: a loop must also wait until a buffer has been read before "
        "it fills it again. ascemu fix inserts the flags.",
        """
  .input  x, f16, 128
  .buffer xs, ub, 256
          copy_gm_to_ubuf xs, x, len_burst=8      ; on MTE2
+         set_flag  PIPE_MTE2, PIPE_V, EVENT_ID0
+         wait_flag PIPE_MTE2, PIPE_V, EVENT_ID0
          vabs.f16  xs, xs                        ; on V
""",
    ),
    "missing-barrier": Explanation(
        "A pipe starts its instructions in order, but may start one before the last has finished. Two that share "
        "bytes, where one writes, need a pipe_barrier between them, or a chain of flags that leaves the pipe and comes "
        "back. The exceptions are scalar accesses, two atomic stores, and what follows a mad of at least 10 fractals. "
        "The vendor's compiler adds the barriers on V to Ascend C by itself, so a port must write them out.",
        """
  .buffer xs, ub, 256
          vector_dup.f16 xs, 1.0
+         pipe_barrier PIPE_V
          vexp.f16  xs, xs
""",
    ),
    "cross-core-race": Explanation(
        "Cores share global memory, and nothing orders them but cross-core flags and polling. Mostly the cause is an "
        "offset that ignores the block, or a tail that is rounded up into the neighbour's share. A scalar store "
        "counts with its whole 64-byte cache line. To pass data on purpose, send ffts_cross_core_sync on the pipe "
        "that wrote it, and run wait_flag_dev before the read; to add into one place, use atomics. On the "
        "950 the cores of a block also write each other's UB and L1. That takes a flag each way: one which says that "
        "the bytes are free, and one which says that they are filled.",
        """
  .workspace z, f16, 256
  .buffer zs, ub, 256
  .blocks 2
          vector_dup.f16 zs, 1.0
          set_flag  PIPE_V, PIPE_MTE3, EVENT_ID0
          wait_flag PIPE_V, PIPE_MTE3, EVENT_ID0
          get_block_idx x1
-         copy_ubuf_to_gm z + x1 * 128, zs, len_burst=8   ; elements, not bytes
+         copy_ubuf_to_gm z + x1 * 256, zs, len_burst=8
""",
    ),
    "stream-race": Explanation(
        "A launch or an asynchronous copy only joins the queue of its stream. Streams run side by side, the default "
        "one too, and aclrtMemcpy, aclrtMemset and aclrtFree wait for none of them. The host must first call "
        "aclrtSynchronizeStream, and another stream must wait for an event. Launches that wait for all their cores, as "
        "SyncAll does, can also hang if they run at once and need more cores than there are; __schedmode__(1) makes "
        "a kernel start only when all its cores are free.",
        """
  #include "acl/acl.h"
  __global__ __vector__ void answer(__gm__ int* y) { *y = 42; }
  int main()
  {
      int *y, got;
      aclrtMalloc((void**)&y, sizeof got, ACL_MEM_MALLOC_HUGE_FIRST);
      answer<<<1, nullptr, nullptr>>>(y);
+     aclrtSynchronizeStream(nullptr);
      aclrtMemcpy(&got, sizeof got, y, sizeof got, ACL_MEMCPY_DEVICE_TO_HOST);
  }
""",
        is_cpp=True,
    ),
    "deadlock": Explanation(
        "Nothing can move, and the chip would hang until its watchdog fires. A flag is named by its source, its "
        "destination and its id, and all three must match. A loop that waits before it sets needs a set ahead of it. "
        "Other causes are a unit flag that is never handed over, a signal that only some cores send, a poll of a "
        "word that no one writes, and more blocks waiting for each other than there are cores.",
        """
  .input  x, f16, 128
  .buffer xs, ub, 256
          copy_gm_to_ubuf xs, x, len_burst=8
          set_flag  PIPE_MTE2, PIPE_V, EVENT_ID0
-         wait_flag PIPE_MTE2, PIPE_V, EVENT_ID1
+         wait_flag PIPE_MTE2, PIPE_V, EVENT_ID0
          vabs.f16  xs, xs
""",
    ),
    "flag-double-set": Explanation(
        "A flag is one bit, and setting it twice with no wait issued between is undefined. Give each buffer that is "
        "in flight an id of its own. A cross-core flag counts, but only to 15: a producer that can get 16 signals "
        "ahead aborts the task, so the consumer must signal back.",
        """
  .input  x, f16, 256
  .buffer xs, ub, 256, slots=2
          copy_gm_to_ubuf xs[0], x, len_burst=8
          set_flag  PIPE_MTE2, PIPE_V, EVENT_ID0
          copy_gm_to_ubuf xs[1], x + 256, len_burst=8
-         set_flag  PIPE_MTE2, PIPE_V, EVENT_ID0
+         set_flag  PIPE_MTE2, PIPE_V, EVENT_ID1
          wait_flag PIPE_MTE2, PIPE_V, EVENT_ID0
          vabs.f16  xs[0], xs[0]
-         wait_flag PIPE_MTE2, PIPE_V, EVENT_ID0
+         wait_flag PIPE_MTE2, PIPE_V, EVENT_ID1
          vabs.f16  xs[1], xs[1]
""",
    ),
    "flag-left-set": Explanation(
        "Flags outlive the kernel. One that is left set lets a wait of the next kernel through too early, so the "
        "fault shows up elsewhere. A loop that is primed with a set needs a wait after it. The same goes for "
        "cross-core counters and the unit flag.",
        """
  .input  x, f16, 512
  .buffer xs, ub, 256
          set_flag  PIPE_V, PIPE_MTE2, EVENT_ID0
  next:   wait_flag PIPE_V, PIPE_MTE2, EVENT_ID0
          copy_gm_to_ubuf xs, x + x1, len_burst=8
          set_flag  PIPE_MTE2, PIPE_V, EVENT_ID0
          wait_flag PIPE_MTE2, PIPE_V, EVENT_ID0
          vabs.f16  xs, xs
          set_flag  PIPE_V, PIPE_MTE2, EVENT_ID0
          add       x1, x1, 256
          blt       x1, 1024, next
+         wait_flag PIPE_V, PIPE_MTE2, EVENT_ID0
""",
    ),
    "thread-race": Explanation(
        "The threads of a SIMT function on the 950 run in no fixed order, even within a warp. Two that touch the same "
        "bytes, where one writes, need a barrier between them, unless both use atomics. A fence and a flag that the "
        "reader polls order them too.",
        """
  .buffer ids, ub, 256
  .simt 64
          get_tid_x x1
          st.ub.u32 ids + x1 * 4, x1
+         syncthreads
          ld.ub.u32 x2, ids + (63 - x1) * 4
  .endsimt
""",
        "--chip 950pr",
    ),
    "lock-misuse": Explanation(
        "On the 950, a pipe takes a buffer lock with get_buf and gives it back with rls_buf. Each get must be followed "
        "by its release, on the same pipe and in the same mode, before the next get of that id; the chip's behaviour "
        "is otherwise undefined. The order is that of the text, so a lock needs no release ahead of its first get.",
        """
          get_buf PIPE_MTE2, 0, 0
+         rls_buf PIPE_MTE2, 0, 0
          get_buf PIPE_V, 0, 0
          rls_buf PIPE_V, 0, 0
""",
        "--chip 950pr",
    ),
    "unflushed-store": Explanation(
        "On the 950, an unaligned store keeps the bytes past its last whole block of 32 in an unaligned register. They "
        "reach UB only when the stream is flushed, which must happen in the same vector function.",
        """
  .vf
          vbr.f32   v0, 1.5
          mov       x1, 0
          vstus.f32 us0, 3, v0, x1, POST_UPDATE
+         vstas.f32 us0, x1, 0, POST_UPDATE
  .endvf
""",
        "--chip 950pr",
    ),
    "squeeze-order": Explanation(
        "On the 950, vsqz in MODE_STORED tells the next vstur how many bytes to store. The hardware needs the two to "
        "alternate. In Ascend C they are Squeeze with STORE_REG, and StoreUnAlign without a count.",
        """
  .vf
          pset_b32  p0, PAT_VL8
          vbr.f32   v0, 1.5
          sprclr    SPR_AR
          vsqz.f32  v1, v0, p0, MODE_STORED
+         vstur.f32 us0, v1, 0, POST_UPDATE
          vsqz.f32  v1, v0, p0, MODE_STORED
          vstur.f32 us0, v1, 0, POST_UPDATE
          vstar.f32 us0, 0
  .endvf
""",
        "--chip 950pr",
    ),
    "stale-cache": Explanation(
        "ld.gm and st.gm go through the core's data cache, which nothing keeps coherent with the copy pipes or with "
        "other cores. A store stays there until dcci or the core's end, and a load that hits a line gives its old "
        "bytes. So the writer runs dcci before it announces the data, and the reader runs dcci before it loads. "
        "ld_dev and st_dev bypass the cache.",
        """
  .workspace w, u32, 16
  .buffer ws, ub, 32
          st.gm.u32 w, 7
+         dcci      w, SINGLE_CACHE_LINE
          set_flag  PIPE_S, PIPE_MTE2, EVENT_ID0
          wait_flag PIPE_S, PIPE_MTE2, EVENT_ID0
          copy_gm_to_ubuf ws, w, len_burst=1
""",
    ),
    "out-of-bounds": Explanation(
        "An operand must stay within the tensor or buffer that its expression names, else the one that holds its "
        "start, else the memory. The chip would touch the neighbour's bytes or abort; here the instruction is skipped. "
        "Plain copies count blocks of 32 bytes, a repeat covers 256 bytes, and in counter mode the mask sets the "
        "length.",
        """
  .input  x, f16, 128
  .buffer xs, ub, 256
-         copy_gm_to_ubuf xs, x, len_burst=128    ; elements, not blocks
+         copy_gm_to_ubuf xs, x, len_burst=128 * 2 / 32
""",
    ),
    "misaligned": Explanation(
        "Addresses in UB and L1 are mostly multiples of 32 bytes, those in L0A and L0B of 512, and a scalar access is "
        "aligned to its size; ascemu isa NAME has each operand's rule. The instruction is skipped. To start within a "
        "block, give the block's address and mask the first lanes off.",
        """
  .buffer xs, ub, 512
-         vector_dup.f16 xs + 8, 0.0              ; from element 4
+         set_vector_mask -1, -1 << 4
+         vector_dup.f16 xs, 0.0
""",
    ),
    "operand-range": Explanation(
        "Operands are bit fields. The chip keeps the low bits of a value that is too large, so that 256 repeats become "
        "none; here the instruction is skipped. A constant that does not fit is an assembly error, and this is the "
        "same for a value that is known only at run time. Split the work, or count elements with the mask.",
        """
  .param  n, u32, 32768
  .buffer xs, ub, 65536
-         vector_dup.f16 xs, 0.0, repeat=n / 128
+         set_mask_count
+         set_vector_mask 0, n
+         vector_dup.f16 xs, 0.0
+         set_mask_norm
""",
    ),
    "overlap": Explanation(
        "Within a repeat, a vector instruction's source and destination must be the very same bytes or share none, "
        "and no repeat may read what an earlier one wrote. Some instructions allow no overlap at all. It is only a "
        "warning if, taken lane by lane in order, no write lands on a byte that a later lane reads, as in widening "
        "from the upper half of the destination or folding towards the front: the vendor's own operators do that. "
        "To shift data the other way, write to another buffer.",
        """
  .buffer xs, ub, 512
  .buffer ys, ub, 256
          vector_dup.f16 xs, 1.0
          pipe_barrier PIPE_V
-         vadds.f16 xs + 32, xs, 1.0
+         vadds.f16 ys, xs, 1.0
""",
    ),
    "uninitialized-read": Explanation(
        "On-chip memory, outputs and workspaces start with whatever was there. Such bytes are followed through copies "
        "and arithmetic. Computing on them is harmless, as with the padding of a ragged tile; it is reported when "
        "they reach an output, an address or a branch. If a race is reported too, mend that first.",
        """
  .input  x, f16, 64
- .output z, f16, 128
+ .output z, f16, 64
  .buffer xs, ub, 256
          copy_gm_to_ubuf xs, x, len_burst=4      ; half of xs
          set_flag  PIPE_MTE2, PIPE_MTE3, EVENT_ID0
          wait_flag PIPE_MTE2, PIPE_MTE3, EVENT_ID0
-         copy_ubuf_to_gm z, xs, len_burst=8
+         copy_ubuf_to_gm z, xs, len_burst=4
""",
    ),
    "queue-misuse": Explanation(
        "A tensor from AllocTensor belongs to its queue. From FreeTensor on, the queue may refill the buffer, so using "
        "the tensor, or a slice or cast of it, is an error even if this run gets the right values. So are a second "
        "free, and a free or EnQue on another queue. A tensor that is not freed when its pipe ends is a warning.",
        """
  #include "acl/acl.h"
  #include "kernel_operator.h"
  using namespace AscendC;
  __global__ __vector__ void fill()
  {
      TPipe pipe;
      TQue<TPosition::VECOUT, 1> results;
      pipe.InitBuffer(results, 1, 256);
      LocalTensor<float> tile = results.AllocTensor<float>();
-     results.FreeTensor(tile);
      Duplicate(tile, 1.0f, 64);
+     results.FreeTensor(tile);
  }
  int main()
  {
      fill<<<1, nullptr, nullptr>>>();
      return aclrtSynchronizeDevice();
  }
""",
        is_cpp=True,
    ),
    "inherited-state": Explanation(
        "The vector mask, its mode and the atomic mode last from one kernel to the next on a core. A kernel that does "
        "not set them works until it follows a careless one. A normal run starts them clean; --dirty starts with "
        "every other lane off and atomics on, and reports each instruction that relies on them. Reading CTRL and "
        "writing it back sets only the fields that change.",
        """
  .buffer xs, ub, 256
+         set_mask_norm
+         set_vector_mask -1, -1
          vector_dup.f16 xs, 0.0
""",
        "--dirty",
    ),
    "trap": Explanation(
        "The kernel stopped itself, with trap or a failed assert. As on the chip, that aborts the whole task, so "
        "outputs may be partly written.",
        """
- .param  n, u32, 100
+ .param  n, u32, 128
          assert    n % 16 == 0, "n is %d, not a multiple of 16", n
""",
    ),
    "scalar-fault": Explanation(
        "The scalar code did something that has no meaning: a division or a remainder by zero, a ret with no call, or "
        "calls nested too deep. A routine that the main code falls into, for want of a halt, ends in such a ret.",
        """
          call      twice
+         halt
  twice:  add       x1, x1, x1
          ret
""",
    ),
    "instruction-limit": Explanation(
        "The run is stopped after a number of instructions, counted over all cores, so that an endless loop does not "
        "hang a test. The report shows where the cores stood. If the kernel is just long, raise --instruction-limit.",
        """
  next:   add       x1, x1, 16
-         bne       x1, 100, next                 ; steps over 100
+         blt       x1, 100, next
""",
        "--instruction-limit 10000",
    ),
    "state-left-set": Explanation(
        "The atomic mode, the mask's mode and the other bits of CTRL (HF32 and its rounding, the direction of mad, "
        "saturation) outlive the kernel. The next kernel on the core would add where it means to store, read its mask "
        "as a count, or round differently. Switch them back before every return; that needs no barrier, since each "
        "instruction keeps the modes that it was dispatched with.",
        """
  .buffer xs, ub, 256
          set_mask_count
          set_vector_mask 0, 100
          vector_dup.f16 xs, 0.0
+         set_mask_norm
+         set_vector_mask -1, -1
""",
    ),
    "unwritten-output": Explanation(
        "Some bytes of an .output tensor, or some that a host program copies back, were never stored. They hold zeros "
        "here, a poison under --dirty, and anything on the chip. The usual causes are a tail that a division drops, "
        "too few blocks, a block that returns early and an offset that wraps. If the old contents are meant to stay, "
        "declare the tensor .inout.",
        """
  .output z, f16, 100
  .buffer zs, ub, 256
          vector_dup.f16 zs, 1.0
          set_flag  PIPE_V, PIPE_MTE3, EVENT_ID0
          wait_flag PIPE_V, PIPE_MTE3, EVENT_ID0
-         copy_ubuf_to_gm z, zs, len_burst=100 * 2 / 32
+         copy_ubuf_to_gm_align_b16 z, zs, len_burst=100 * 2
""",
    ),
    "memory-leak": Explanation(
        "The program ended without aclrtFree for an allocation. The device gets it back when the process ends, so this "
        "is reported only with --leaks. It matters in code that runs many times in one process.",
        """
  #include "acl/acl.h"
  int main()
  {
      void* workspace;
      aclrtMalloc(&workspace, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
+     aclrtFree(workspace);
  }
""",
        "--leaks",
        is_cpp=True,
    ),
    "input-written": Explanation(
        "The chip allows it, and would change the caller's tensor. Here the kernel sees its own writes, but the "
        "caller's array is left as it was. Look for swapped operands, or declare the tensor .inout.",
        """
- .input  x, u32, 16
+ .inout  x, u32, 16
          st.gm.u32 x, 7
""",
    ),
    "suspicious-operand": Explanation(
        "The operand fits its field, but the instruction then does nothing, or something else than it seems to say: a "
        "stride of 0 that counts as 1, a reserved unit_flag, a signal that no core can receive. The report says which.",
        """
  .buffer xs, ub, 256
  .buffer ys, ub, 256
-         vabs.f16  ys, xs, dst_block_stride=0
+         vabs.f16  ys, xs, dst_block_stride=1
""",
    ),
    "integer-overflow": Explanation(
        "A sum, difference or product of signed integers does not fit its type, and wraps. Mostly it is an offset into "
        "a large tensor, worked out in 32 bits. Unsigned arithmetic wraps by definition, and is not reported.",
        """
  #include "acl/acl.h"

  __global__ __vector__ void locate(int32_t row, int32_t width)
  {
-     int64_t offset = row * width;
+     int64_t offset = int64_t(row) * width;
      printf("%ld\\n", offset);
  }

  int main()
  {
      locate<<<1, nullptr, nullptr>>>(65536, 65536);
      return aclrtSynchronizeDevice();
  }
""",
        is_cpp=True,
    ),
}
