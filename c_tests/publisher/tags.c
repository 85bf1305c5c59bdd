/* Exchanges match by object, with tags that every MPI has, and apart from the application's messages. */
#include "setup.h"

static int highest_tag = -1;

static void saw_tag(int tag) {
  CHECK(tag <= 32767);
  if (tag > highest_tag) highest_tag = tag;
}

int MPI_Isend(const void *data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
  saw_tag(tag);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Irecv(void *data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
  saw_tag(tag);
  return PMPI_Irecv(data, count, type, from, tag, comm, request);
}

static void exchange_once(hx_border *border, const model *m, uint64_t seed) {
  float *array = array_of(m, seed);
  CHECK_OK(hx_border_exchange(border, array));
  CHECK_EXCHANGED(m, array, seed);
  array_free(m, array);
}

static void extra_exchange_on_one_rank(const hx_block *block, const model *m) {
  hx_border *border = border_new(block, m), *private_border;
  hx_context *context;
  hx_block *alone;
  if (test_rank() == 0) {
    const model lonely = model_of((hx_triple){1, 1, 1}, m->layer);
    CHECK_OK(hx_context_create(MPI_COMM_SELF, NULL, &context));
    CHECK_OK(hx_block_create(context, NULL, NULL, &alone));
    exchange_once(private_border = border_new(alone, &lonely), &lonely, 1);
    CHECK_OK(hx_border_destroy(private_border));
    CHECK_OK(hx_block_destroy(alone));
    CHECK_OK(hx_context_destroy(context));
  }
  exchange_once(border, m, 2);
  CHECK_OK(hx_border_destroy(border));
}

static void thousands_in_flight(const hx_block *block, const model *m) {
  enum { OBJECTS = 3, EACH = 1100, ALL = OBJECTS * EACH };
  static float *arrays[ALL];
  static hx_request *requests[ALL];
  hx_border *borders[OBJECTS];
  for (int k = 0; k < OBJECTS; k++) borders[k] = border_new(block, m);
  /* Each rank starts with another object. */
  for (int n = 0; n < ALL; n++) {
    const int i = (n + test_rank() * EACH) % ALL;
    CHECK_OK(hx_border_begin(borders[i / EACH], arrays[i] = array_of(m, i), &requests[i]));
  }
  for (int n = 0; n < ALL; n++) {
    const int i = test_rank() % 2 ? n : ALL - 1 - n;
    CHECK_OK(hx_request_wait(&requests[i]));
    CHECK_EXCHANGED(m, arrays[i], i);
    array_free(m, arrays[i]);
  }
  for (int k = 0; k < OBJECTS; k++) CHECK_OK(hx_border_destroy(borders[k]));
}

static void application_messages(hx_block *block, const model *m, MPI_Comm comm) {
  enum { TAGS = 64 };
  const int next = (test_rank() + 1) % test_size(), previous = (test_rank() + test_size() - 1) % test_size();
  hx_border *border = border_new(block, m);
  MPI_Request requests[TAGS];
  MPI_Status status;
  int sent[TAGS], got = -1, arrived;

  /* A receive that would take anything gets nothing. */
  PMPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
  exchange_once(border, m, 1);
  MPI_Test(&requests[0], &arrived, &status);
  CHECK(!arrived);
  MPI_Cancel(&requests[0]);
  MPI_Wait(&requests[0], &status);
  MPI_Barrier(comm);

  for (int tag = 0; tag < TAGS; tag++) {
    sent[tag] = 1000 * test_rank() + tag;
    PMPI_Isend(&sent[tag], 1, MPI_INT, next, tag, comm, &requests[tag]);
  }
  exchange_once(border, m, 2);
  for (int tag = 0; tag < TAGS; tag++) {
    /* With MPI_ANY_SOURCE, MPICH 5.0 hangs here if the sender is on another node. */
    MPI_Recv(&got, 1, MPI_INT, previous, MPI_ANY_TAG, comm, &status);
    CHECK(status.MPI_TAG == tag && got == 1000 * previous + tag);
    MPI_Wait(&requests[tag], &status);
  }
  MPI_Barrier(comm);
  CHECK_OK(hx_border_destroy(border));
}

/* Some objects die with an exchange in flight, which must not reach the next owner of the tag. */
static void tags_are_reused(const hx_block *block, const model *m, int objects) {
  for (int n = 0; n < objects; n++) {
    if (n % 50 == 0) {
      hx_publisher *publisher = publisher_new(block, m, 1, 0);
      publish_seed(publisher, m, n);
      if (n / 50 % test_size() == test_rank()) CHECK_LEVEL(m, publisher, 0, n);
      CHECK_OK(hx_publisher_destroy(publisher));
    } else {
      hx_border *border = border_new(block, m);
      if (n % 50 < 5) exchange_once(border, m, n);
      CHECK_OK(hx_border_destroy(border));
    }
  }
  CHECK(highest_tag < 200);
}

int main(int argc, char **argv) {
  test_start(&argc, &argv);
  const model m = model_of(square_grid(), SMALL_LAYER);
  hx_block *block = block_new(square_grid());
  MPI_Comm block_comm = MPI_COMM_NULL;
  CHECK_OK(hx_block_comm(block, &block_comm));

  application_messages(block, &m, MPI_COMM_WORLD);
  application_messages(block, &m, block_comm);
  extra_exchange_on_one_rank(block, &m);
  thousands_in_flight(block, &m);
  /* More objects than there are tags, where that is quick. */
  tags_are_reused(block, &m, test_size() == 2 ? 34000 : 600);
  /* The wrappers do see halox's messages. */
  CHECK(highest_tag >= 0 || test_mode_is("shared"));

  CHECK_OK(hx_block_destroy(block));
  return test_finish();
}
