/* Stands in for /dev/kfd and its topology folder, so that AMD's real HIP runtime lists a GPU on a
 * machine that has none. It answers enumeration only: no kernel can run. Preload it before Mesa's
 * libamdgpu_noop_drm_shim.so. FAKE_KFD names the topology folder, and FAKE_KFD_GPUS says how many
 * GPUs that has if it is not one. Their gpu_id files count up from FIRST_GPU_ID. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))
#define OUR_OFFSET (1ull << 46) /* Marks the mappings that we handed out. */
#define FIRST_GPU_ID 4242
#define DRM_GET_CLIENT 0xc0286405
#define REQUEST(name) _IOC_NR(AMDKFD_IOC_##name)

static const char TOPOLOGY[] = "/sys/devices/virtual/kfd/kfd/topology";
static int kfd = -1;

static const char *redirected(const char *path) {
    static __thread char moved[4096];
    if (!path || strncmp(path, TOPOLOGY, sizeof TOPOLOGY - 1)) return path;
    snprintf(moved, sizeof moved, "%s%s", getenv("FAKE_KFD"), path + sizeof TOPOLOGY - 1);
    return moved;
}

FILE *fopen(const char *path, const char *mode) { return NEXT(fopen)(redirected(path), mode); }
FILE *fopen64(const char *path, const char *mode) { return NEXT(fopen64)(redirected(path), mode); }
DIR *opendir(const char *path) { return NEXT(opendir)(redirected(path)); }

#define OPEN(function)                                                      \
    int function(const char *path, int flags, ...) {                        \
        va_list rest;                                                       \
        va_start(rest, flags);                                              \
        int mode = va_arg(rest, int);                                       \
        va_end(rest);                                                       \
        if (!strcmp(path, "/dev/kfd")) return kfd = memfd_create("kfd", 0); \
        return NEXT(function)(path, flags, mode);                           \
    }
OPEN(open)
OPEN(open64)

#define MMAP(function)                                                                    \
    void *function(void *at, size_t length, int access, int flags, int fd, off_t offset) { \
        if (fd < 0 || (fd != kfd && offset != OUR_OFFSET))                                \
            return NEXT(function)(at, length, access, flags, fd, offset);                 \
        flags = (flags & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;        \
        return NEXT(function)(at, length, access, flags, -1, 0);                          \
    }
MMAP(mmap)
MMAP(mmap64)

static int answer(unsigned request, void *data) {
    static unsigned long handles, events;
    switch (request) {
    case REQUEST(GET_VERSION):
        *(struct kfd_ioctl_get_version_args *)data = (struct kfd_ioctl_get_version_args){1, 11};
        break;
    case REQUEST(GET_PROCESS_APERTURES_NEW): {
        struct kfd_ioctl_get_process_apertures_new_args *arguments = data;
        struct kfd_process_device_apertures *out = (void *)arguments->kfd_process_device_apertures_ptr;
        arguments->num_of_nodes = atoi(getenv("FAKE_KFD_GPUS") ?: "1");
        for (unsigned gpu = 0; out && gpu < arguments->num_of_nodes; gpu++)
            out[gpu] = (struct kfd_process_device_apertures){
                1ull << 48, (1ull << 48) + 0xffffffff, 2ull << 48, (2ull << 48) + 0xffffffff,
                0x10000, 0x7fffffffffff, FIRST_GPU_ID + gpu};
        break;
    }
    case REQUEST(ALLOC_MEMORY_OF_GPU): {
        struct kfd_ioctl_alloc_memory_of_gpu_args *arguments = data;
        arguments->handle = ++handles;
        arguments->mmap_offset = OUR_OFFSET;
        break;
    }
    case REQUEST(MAP_MEMORY_TO_GPU): {
        struct kfd_ioctl_map_memory_to_gpu_args *arguments = data;
        arguments->n_success = arguments->n_devices;
        break;
    }
    case REQUEST(CREATE_EVENT): {
        struct kfd_ioctl_create_event_args *arguments = data;
        arguments->event_id = arguments->event_slot_index = arguments->event_trigger_data = ++events;
        arguments->event_page_offset = OUR_OFFSET;
        break;
    }
    case REQUEST(WAIT_EVENTS):
        usleep(5000);
        ((struct kfd_ioctl_wait_events_args *)data)->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
        break;
    case REQUEST(GET_CLOCK_COUNTERS):
        ((struct kfd_ioctl_get_clock_counters_args *)data)->system_clock_freq = 1000000000;
        break;
    case REQUEST(SET_XNACK_MODE):
        ((struct kfd_ioctl_set_xnack_mode_args *)data)->xnack_enabled = 0;
        break;
    case REQUEST(CREATE_QUEUE):
        errno = ENOMEM;
        return -1;
    }
    return 0;
}

int ioctl(int fd, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *data = va_arg(rest, void *);
    va_end(rest);
    if (request == DRM_GET_CLIENT) { /* Mesa's shim lacks it. Say that the client is authenticated. */
        ((int *)data)[1] = 1;
        return 0;
    }
    return fd >= 0 && fd == kfd ? answer(_IOC_NR(request), data) : NEXT(ioctl)(fd, request, data);
}
