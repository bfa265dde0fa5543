// CUPTI, loaded at run time. The declarations are our own, since many toolkits come without its
// headers; a test holds them against those headers. Each record has only the fields that CUDA 12
// and 13 keep in one place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace gpuprobe::cupti {

using Status = int;
inline constexpr Status busy = 26;
inline constexpr Status no_rights = 35;
inline constexpr Status another_subscriber = 39;
inline constexpr Status no_rights_in_guest = 40;

inline constexpr int driver_domain = 1;
inline constexpr int pageable_memory = 1;

enum class Activity : std::uint32_t { copy = 1, fill = 2, kernel = 10, peer_copy = 22 };

struct KernelRecord {
  Activity kind;
  std::uint8_t configuration[2];
  std::uint16_t registers;
  std::uint32_t cache_configuration[2];
  std::uint64_t start, end, completed;
  std::uint32_t device, context, stream;
  std::int32_t grid[3], block[3];
  std::int32_t static_shared, dynamic_shared;
  std::uint32_t local[2];
  std::uint32_t correlation;
  std::int64_t grid_id;
  const char* name;
  std::uint64_t unread[4];
  std::uint64_t graph_node;
};

// What the records of copies and fills begin with.
struct MemoryRecord {
  Activity kind;
  std::uint8_t route, source, destination, flags;  // of a copy
  std::uint64_t bytes, start, end;
  std::uint32_t device, context, stream;
};

// A fill's has the same layout.
struct CopyRecord {
  Activity kind;
  std::uint32_t first;
  std::uint64_t times[3];
  std::uint32_t places[3];
  std::uint32_t correlation;
  std::uint64_t unread[2];
  std::uint64_t graph_node;
};

struct PeerCopyRecord {
  Activity kind;
  std::uint32_t first;
  std::uint64_t times[3];
  std::uint32_t places[7];
  std::uint32_t correlation;
  void* unread;
  std::uint64_t graph_node;
};

struct CallbackData {
  int leaving;
  const char* function;
  void* const* parameters;
  const int* result;
  const char* symbol;
  void* context;
  std::uint32_t context_id;
  std::uint64_t* kept;  // from the call's entry to its exit
  std::uint32_t correlation;
};

class Library {
 public:
  // Loads it at the first call, for good. Throws Error(no_tracing), which says what to install.
  static const Library& get();

  // Null if this release of CUPTI lacks it.
  [[nodiscard]] void* find(const char* name) const;

  template <class... Arguments>
  Status attempt(const char* name, Arguments... arguments) const {
    constexpr Status not_implemented = 11;
    const auto function = reinterpret_cast<Status (*)(Arguments...)>(find(name));
    return function == nullptr ? not_implemented : function(arguments...);
  }

  // Throws Error(no_tracing) if it fails.
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    if (const Status status = attempt(name, arguments...); status != 0) fail(name, status);
  }

  // 24 is CUDA 12.6, and 130000 is CUDA 13.0.
  [[nodiscard]] std::uint32_t version() const;

 private:
  explicit Library(void* handle) : handle_(handle) {}
  [[noreturn]] void fail(const char* name, Status status) const;

  void* handle_;
};

// A function of the driver, without the runtime, which must not start inside cuInit(). Null if no
// driver is loaded.
void* driver_function(const char* name);

}  // namespace gpuprobe::cupti
