#include "webhook/http/connection.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace podberth {

Connection::Connection(int socket, SSL_CTX* tls, int stopping)
    : socket_(socket), stopping_(stopping), tls_(SSL_new(tls)) {
  broken_ = tls_ == nullptr || ::fcntl(socket, F_SETFL, O_NONBLOCK) != 0 || SSL_set_fd(tls_, socket) != 1;
}

Connection::~Connection() {
  if (!broken_ && SSL_is_init_finished(tls_) == 1) SSL_shutdown(tls_);
  SSL_free(tls_);
  ERR_clear_error();
  ::close(socket_);
}

void Connection::setDeadline(Milliseconds timeout) { deadline_ = std::chrono::steady_clock::now() + timeout; }

bool Connection::wait(short events, bool untilStop) {
  // When the server stops, a request that is already on its way is still served.
  constexpr int kLastCallMilliseconds = 200;
  std::array<pollfd, 2> watched{{{socket_, events, 0}, {stopping_, POLLIN, 0}}};
  while (true) {
    const auto left = std::chrono::ceil<Milliseconds>(deadline_ - std::chrono::steady_clock::now()).count();
    const int ready = left > 0 ? ::poll(watched.data(), untilStop ? 2 : 1, static_cast<int>(left)) : 0;
    if (ready < 0 && errno == EINTR) continue;
    if (ready == 0) timedOut_ = true;
    if (ready > 0 && watched[0].revents == 0) return ::poll(watched.data(), 1, kLastCallMilliseconds) > 0;
    return ready > 0;
  }
}

bool Connection::retry(int result, bool untilStop) {
  const int need = SSL_get_error(tls_, result);
  if (need == SSL_ERROR_WANT_READ || need == SSL_ERROR_WANT_WRITE)
    return wait(need == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, untilStop);
  broken_ = need != SSL_ERROR_ZERO_RETURN;
  ERR_clear_error();
  return false;
}

bool Connection::handshake(Milliseconds timeout) {
  setDeadline(timeout);
  for (int result = 0; !broken_ && (result = SSL_accept(tls_)) != 1;) {
    if (!retry(result)) return false;
  }
  // TLS 1.3 ends with the client's message. Left unacknowledged, it can hold the first request back for 40 ms.
  const int on = 1;
  ::setsockopt(socket_, IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  return !broken_;
}

bool Connection::fill(bool untilStop) {
  std::size_t count = 0;
  for (int result = 0; !broken_ && (result = SSL_read_ex(tls_, buffer_.data(), buffer_.size(), &count)) != 1;) {
    if (!retry(result, untilStop)) return false;
  }
  unread_ = {buffer_.data(), count};
  return !broken_;
}

bool Connection::awaitRequest(Milliseconds idle) {
  if (!unread_.empty()) return true;
  setDeadline(idle);
  const bool arrived = (SSL_has_pending(tls_) == 1 || wait(POLLIN, true)) && fill(true);
  timedOut_ = false;
  return arrived;
}

std::ptrdiff_t Connection::read(char* into, std::size_t size) {
  if (allowance_ == 0) exceeded_ = true;
  if (allowance_ == 0 || timedOut_ || (unread_.empty() && !fill(false))) return -1;
  const std::size_t count = unread_.copy(into, std::min(size, allowance_));
  unread_.remove_prefix(count);
  allowance_ -= count;
  return static_cast<std::ptrdiff_t>(count);
}

std::ptrdiff_t Connection::write(std::string_view bytes) {
  std::size_t count = 0;
  for (int result = 0; !broken_ && (result = SSL_write_ex(tls_, bytes.data(), bytes.size(), &count)) != 1;) {
    if (!retry(result)) return -1;
  }
  return broken_ ? -1 : static_cast<std::ptrdiff_t>(count);
}

void Connection::linger() {
  constexpr Milliseconds kLongest(2000);
  if (broken_ || timedOut_) return;
  SSL_shutdown(tls_);
  broken_ = true;
  ::shutdown(socket_, SHUT_WR);
  setDeadline(kLongest);
  while (wait(POLLIN, true) && ::recv(socket_, buffer_.data(), buffer_.size(), 0) > 0) {
  }
}

bool Connection::hasVerifiedPeer() const {
  return SSL_get0_peer_certificate(tls_) != nullptr && SSL_get_verify_result(tls_) == X509_V_OK;
}

}  // namespace podberth
