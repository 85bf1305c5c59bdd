// LAMA's Communicator, with the classes that its methods take.
#ifndef HALOX_LAMA_HPP
#define HALOX_LAMA_HPP

#include <halox/lama/array.hpp>
#include <halox/lama/communicator.hpp>
#include <halox/lama/distribution.hpp>
#include <halox/lama/factory.hpp>
#include <halox/lama/halo.hpp>
#include <halox/lama/plan.hpp>
#include <halox/lama/token.hpp>

#endif
