#pragma once

#include <string>
#include <string_view>

namespace podberth {

// Leaves the file whole, old or new, whatever happens meanwhile. It follows symbolic links, and keeps the owner, group,
// mode, ACL and extended attributes. Throws InputError where it cannot, and for a read-only or hard-linked file.
void replaceFile(const std::string& path, std::string_view bytes);

}  // namespace podberth
