/* Calls the C interface from a program with no C++ in it. */
#include <gpuprobe/gpuprobe.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  char expected[32];
  snprintf(expected, sizeof expected, "%d.%d.%d", GPUPROBE_VERSION_MAJOR, GPUPROBE_VERSION_MINOR,
           GPUPROBE_VERSION_PATCH);
  printf("headers %s, library %s\n", expected, gpuprobe_version());
  return strcmp(expected, gpuprobe_version()) == 0 ? 0 : 1;
}
