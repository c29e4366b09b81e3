#pragma once

#include <openssl/types.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <string_view>

namespace podberth {

// One accepted TLS connection. Every wait ends at a deadline for the whole request, since a timeout for each read
// would let a slow client hold on for ever.
class Connection {
 public:
  using Milliseconds = std::chrono::milliseconds;

  // Takes over the socket. `stopping` is a descriptor that becomes readable when the server stops.
  Connection(int socket, SSL_CTX* tls, int stopping);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  bool handshake(Milliseconds timeout);
  // False if the client leaves or stays silent, or the server stops.
  bool awaitRequest(Milliseconds idle);
  void setDeadline(Milliseconds timeout);
  // Reads fail once they have taken this many more bytes.
  void allow(std::size_t bytes) { allowance_ = bytes; }

  // Both give the number of bytes, or -1.
  std::ptrdiff_t read(char* into, std::size_t size);
  std::ptrdiff_t write(std::string_view bytes);
  // Briefly discards what the client still sends. Closing with unread data resets the connection, and loses our reply.
  void linger();

  int socket() const { return socket_; }
  bool hasVerifiedPeer() const;
  bool timedOut() const { return timedOut_; }
  bool exceededAllowance() const { return exceeded_; }

 private:
  bool wait(short events, bool untilStop);
  // Waits for what OpenSSL needs after a call that returned `result`.
  bool retry(int result, bool untilStop = false);
  bool fill(bool untilStop);

  int socket_;
  int stopping_;
  SSL* tls_;
  std::chrono::steady_clock::time_point deadline_;
  std::size_t allowance_ = 0;
  bool timedOut_ = false;
  bool exceeded_ = false;
  bool broken_ = false;
  std::string_view unread_;
  std::array<char, 16384> buffer_{};
};

}  // namespace podberth
