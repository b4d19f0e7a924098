; Each of 8 blocks prints a greeting.

.kernel hello
.blocks 8

        get_block_idx x1
        get_block_num x2
        printf  "[Block (%d/%d)]: Hello World!!!\n", x1, x2
