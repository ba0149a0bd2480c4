// securec.h.
#include <algorithm>
#include <string>
#include <string_view>

#include "securec.h"

namespace {

errno_t Check(const void* dest, size_t room, const void* src, size_t count) {
  if (dest == nullptr || src == nullptr) return EINVAL;
  return room == 0 || room > SECUREC_MEM_MAX_LEN || count > room ? ERANGE : EOK;
}

// The text up to the end of the first conversion, and that conversion's last character (0 if there is none).
struct Directive {
  std::string text;
  char conversion = 0;
  bool assigns = false;
};

Directive TakeDirective(std::string_view& format) {
  const size_t start = format.find('%');
  size_t end =
      start == std::string_view::npos ? start : format.find_first_not_of("*0123456789hljztL", start + 1);
  if (end < format.size() && format[end] == '[')
    end = format.find(']', end + (format.substr(end).starts_with("[^") ? 3 : 2));
  if (end == std::string_view::npos) {
    format = {};
    return {};
  }
  Directive directive{std::string(format.substr(0, end + 1)), format[end],
                      format[start + 1] != '*' && format[end] != '%'};
  format.remove_prefix(end + 1);
  return directive;
}

// These return how many characters were read, or -1 if they did not match.
int ScanInto(const char* input, const Directive& directive, void* destination) {
  int read = -1;
  const std::string format = directive.text + "%n";
  const int status = directive.assigns ? sscanf(input, format.c_str(), destination, &read)
                                       : sscanf(input, format.c_str(), &read);
  return status < 0 ? -1 : read;
}

int ScanText(const char* input, const Directive& directive, char* destination, size_t room) {
  std::string text(strlen(input) + 1, '\0');
  const int read = ScanInto(input, directive, text.data());
  const size_t size = strlen(text.data()) + (directive.conversion == 'c' ? 0 : 1);
  return read >= 0 && memcpy_s(destination, room, text.data(), size) == EOK ? read : -1;
}

}  // namespace

errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
  const errno_t error = Check(dest, destMax, src, count);
  if (error == EOK) memmove(dest, src, count);
  return error;
}

errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
  return memmove_s(dest, destMax, src, count);
}

errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
  const errno_t error = Check(dest, destMax, dest, count);
  if (error == EOK) memset(dest, c, count);
  return error;
}

errno_t strncpy_s(char* dest, size_t destMax, const char* src, size_t count) {
  if (dest == nullptr) return EINVAL;
  const size_t length = src == nullptr ? 0 : strnlen(src, count);
  const errno_t error = Check(dest, destMax, src, length + 1);
  if (error == EOK) memmove(dest, src, length);
  if (destMax > 0) dest[error == EOK ? length : 0] = '\0';
  return error;
}

errno_t strcpy_s(char* dest, size_t destMax, const char* src) {
  return strncpy_s(dest, destMax, src, destMax);
}

errno_t strcat_s(char* dest, size_t destMax, const char* src) {
  if (dest == nullptr) return EINVAL;
  const size_t used = strnlen(dest, destMax);
  const errno_t error = strcpy_s(dest + used, destMax - used, src);
  if (error != EOK && destMax > 0) dest[0] = '\0';
  return error;
}

int vsnprintf_s(char* dest, size_t destMax, size_t count, const char* format, va_list arguments) {
  if (Check(dest, destMax, format, 0) != EOK) return -1;
  const size_t longest = std::min(count, destMax - 1);
  const int length = vsnprintf(dest, longest + 1, format, arguments);
  return static_cast<size_t>(length) > longest ? -1 : length;
}

int snprintf_s(char* dest, size_t destMax, size_t count, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(dest, destMax, count, format, arguments);
  va_end(arguments);
  return length;
}

int sprintf_s(char* dest, size_t destMax, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(dest, destMax, destMax, format, arguments);
  va_end(arguments);
  if (length < 0 && dest != nullptr && destMax > 0) dest[0] = '\0';
  return length;
}

int sscanf_s(const char* buffer, const char* format, ...) {
  if (buffer == nullptr || format == nullptr || *buffer == '\0') return -1;
  va_list arguments;
  va_start(arguments, format);
  int assigned = 0;
  for (std::string_view rest = format; !rest.empty();) {
    const Directive directive = TakeDirective(rest);
    if (directive.conversion == 0 || directive.conversion == 'n') break;
    void* destination = directive.assigns ? va_arg(arguments, void*) : nullptr;
    const bool is_text =
        directive.assigns && std::string_view("sc]").find(directive.conversion) != std::string_view::npos;
    const int read =
        is_text ? ScanText(buffer, directive, static_cast<char*>(destination), va_arg(arguments, unsigned))
                : ScanInto(buffer, directive, destination);
    if (read < 0) break;
    buffer += read;
    assigned += directive.assigns ? 1 : 0;
  }
  va_end(arguments);
  return assigned;
}
