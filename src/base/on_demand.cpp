#include <dlfcn.h>

#include <string>

#include "base/error.h"

// Called by the stubs that cmake/OnDemand.cmake makes. The library stays loaded.
extern "C" void* outfeed_find_function(const char* library, const char* function) {
  void* const loaded = dlopen(library, RTLD_LAZY | RTLD_GLOBAL);
  void* const found = loaded != nullptr ? dlsym(loaded, function) : nullptr;
  if (found == nullptr) throw outfeed::Error::failed(dlerror(), std::string("install the package that has ") + library);
  return found;
}
