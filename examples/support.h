// What the examples have in common: stopping at an error, and writing a picture.
#ifndef HALOX_EXAMPLE_SUPPORT_H
#define HALOX_EXAMPLE_SUPPORT_H

#include <halox.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void fail(const char *message) {
  fprintf(stderr, "%s\n", message);
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

static inline void check(hx_status status) {
  if (status != HX_OK) fail(hx_last_error());
}

static inline void *zeros(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory) fail("out of memory");
  return memory;
}

// A context of the first so many ranks. The others get null.
static inline hx_context *first_ranks(int count) {
  hx_context *context = NULL;
  MPI_Comm some;
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_split(MPI_COMM_WORLD, rank < count, rank, &some);
  if (rank < count) check(hx_context_create(some, NULL, &context));
  MPI_Comm_free(&some);
  return context;
}

typedef struct {
  unsigned char red, green, blue;
} colour;

// From blue at -1 through white to red at 1.
static inline colour shade(double value) {
  const double low = value < -1 ? 1 : value < 0 ? -value : 0, high = value > 1 ? 1 : value > 0 ? value : 0;
  return (colour){(unsigned char)(250 - 220 * low - 70 * high), (unsigned char)(248 - 160 * low - 220 * high),
                  (unsigned char)(245 - 75 * low - 205 * high)};
}

static inline unsigned char *put_word(unsigned char *at, uint32_t word) {
  for (int shift = 24; shift >= 0; shift -= 8) *at++ = (unsigned char)(word >> shift);
  return at;
}

static inline void write_chunk(FILE *file, const char *kind, const unsigned char *data, size_t size) {
  unsigned char ends[8];
  uint32_t crc = ~0u;
  for (size_t i = 0; i < size + 4; i++) {
    crc ^= i < 4 ? (unsigned char)kind[i] : data[i - 4];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
  }
  put_word(put_word(ends, (uint32_t)size), ~crc);
  fwrite(ends, 1, 4, file), fwrite(kind, 1, 4, file), fwrite(data, 1, size, file),
      fwrite(ends + 4, 1, 4, file);
}

// A PNG without compression, so that the examples need no further library. Each row is a block of its own.
static inline void write_png(const char *path, int width, int height, const colour *pixels) {
  const size_t row = 1 + 3 * (size_t)width;
  unsigned char header[13] = {[8] = 8, 2}, *data = zeros(6 + height * (5 + row), 1), *at = data;
  uint32_t sum = 1, sum_of_sums = 0;
  *at++ = 0x78, *at++ = 1;
  for (int y = 0; y < height; y++) {
    const unsigned char start[] = {y == height - 1, row & 255, row >> 8, ~row & 255, ~row >> 8 & 255};
    memcpy(at, start, 5), memcpy(at + 6, pixels + (size_t)y * width, row - 1);
    at += 5;
    for (size_t i = 0; i < row; i++) sum = (sum + *at++) % 65521, sum_of_sums = (sum_of_sums + sum) % 65521;
  }
  at = put_word(at, sum_of_sums << 16 | sum);
  put_word(put_word(header, width), height);
  FILE *file = fopen(path, "wb");
  if (!file) fail("cannot create the picture");
  fputs("\x89PNG\r\n\x1a\n", file);
  write_chunk(file, "IHDR", header, 13), write_chunk(file, "IDAT", data, at - data),
      write_chunk(file, "IEND", data, 0);
  if (ferror(file) || fclose(file) != 0) fail("cannot write the picture");
  free(data);
}

#endif
