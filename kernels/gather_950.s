; y[i] = table[index[i]], by SIMT threads on the 950. Each thread takes every element that is a whole grid further on.
.kernel gather_950
.chip   950pr
.param  n, u32, 100000
.param  size, u32, 4096
.input  table, f32, size
.input  index, u32, n
.output y, f32, n
.require size > 0, "the table must have an element"
.equ    THREADS, 1024
.blocks min((n + THREADS - 1) / THREADS, VECTOR_CORES)

.simt   THREADS
        get_tid_x x1
        get_block_idx x2
        get_block_num x4
        add     x1, x1, x2 * THREADS
next:   bge     x1, n, done
        ld.gm.u32 x2, index + x1 * 4
        ld.gm.f32 x3, table + x2 * 4
        st.gm.f32 y + x1 * 4, x3
        add     x1, x1, x4 * THREADS
        jmp     next
done:
.endsimt
