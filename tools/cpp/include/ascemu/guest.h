// What the stand-in for torch_npu needs of the runtime, beyond acl.
#pragma once
#include <stddef.h>
#include <stdint.h>

extern "C" {

// This thread's current stream, which is never null. Setting null chooses the default one.
void* ascemu_current_stream();
void* ascemu_default_stream();
void ascemu_set_current_stream(void* stream);

// Null if there is no room.
void* ascemu_new_tensor(size_t size);
// As in a caching allocator, the memory is free for what follows on the stream.
void ascemu_drop_tensor(void* pointer, void* stream);
// Moves all bytes from the first element of a view to its last. `layout` has its sizes, and then its strides in bytes.
// The last of each is for the bytes of one element. The host does not wait for the stream.
void ascemu_read_view(void* pointer, const int64_t* layout, int rank, void* bytes, size_t span, bool is_to_replace);
void ascemu_write_view(void* pointer, const int64_t* layout, int rank, const void* bytes, size_t span);

// `locate` writes the file of the Python line that is running, and returns that line.
void ascemu_set_locator(int (*locate)(char* file, size_t room));
}
