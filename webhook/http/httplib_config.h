#pragma once

// cpp-httplib takes half a minute to compile, so the two files that need it are built as one.
#define CPPHTTPLIB_OPENSSL_SUPPORT
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>
