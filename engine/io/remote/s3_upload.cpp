#include "engine/io/remote/s3_upload.h"

#include <deque>
#include <future>
#include <sstream>

#include "engine/io/path.h"
#include "engine/io/remote/upload_buffer.h"

namespace weir {
namespace {

constexpr const char* kNoteHeader = "x-amz-meta-weir-pending";
constexpr size_t kPartsAtOnce = 4;
// S3's limits.
constexpr int64_t kLeastPartBytes = int64_t{5} << 20;
constexpr int64_t kMostPartBytes = int64_t{5} << 30;
constexpr int kMaxParts = 10000;

size_t PartBytes(const Options& config) {
  return std::clamp(*config.Bytes(hadoop::kPartSize), kLeastPartBytes, kMostPartBytes);
}

class S3Writer final : public WritableFile {
 public:
  S3Writer(S3Client& client, std::string key, std::string staged)
      : client_(client),
        staged_(std::move(staged)),
        part_bytes_(PartBytes(client.config())),
        upload_{.key = std::move(key), .mark = UniqueName()} {}

  ~S3Writer() override {
    sending_.clear();
    if (closed_ || upload_.id.empty()) return;
    try {
      upload_.Abort(client_);
    } catch (const std::exception&) {
      return;  // The failure that led here is the one to report.
    }
  }

  void Append(std::string_view bytes) override {
    while (!bytes.empty()) {
      if (part_->size() == part_bytes_) SendPart();
      const std::string_view fitting = bytes.substr(0, part_bytes_ - part_->size());
      part_->Append(fitting);
      bytes.remove_prefix(fitting.size());
    }
  }

  void Close() override {
    if (upload_.id.empty()) {
      Put(staged_.empty() ? upload_.key : staged_, client_.NewObjectHeaders(upload_.mark), part_->Finish());
    } else {
      SendPart();
      AwaitParts(0);
      staged_.empty() ? upload_.Complete(client_) : WriteNote();
    }
    part_.reset();
    closed_ = true;
  }

 private:
  void Put(const std::string& key, HttpHeaders headers, std::string_view body) {
    client_.Demand({"PUT", key, {}, std::move(headers), body}, "write the file");
  }

  void Start() {
    const S3Request start{"POST", upload_.key, {{"uploads", ""}}, client_.NewObjectHeaders(upload_.mark)};
    const HttpReply reply = client_.Demand(start, "start an upload");
    upload_.id = XmlField(reply, "UploadId");
    if (upload_.id.empty()) client_.Refuse(reply, upload_.key, "start an upload");
    if (!staged_.empty()) WriteNote();  // Already, so that the parts of a writer that dies can be found and freed.
  }

  void WriteNote() {
    HttpHeaders headers = client_.NewObjectHeaders(upload_.mark);
    headers.emplace_back(kNoteHeader, "1");
    Put(staged_, std::move(headers),
        fmt::format("{}\n{}\n{}\n{}", upload_.id, upload_.mark, upload_.parts, upload_.key));
  }

  void SendPart() {
    if (upload_.id.empty()) Start();
    if (++parts_ > kMaxParts) {
      throw Error({.code = "IO_ERROR",
                   .place = client_.PathOf(upload_.key),
                   .cause = fmt::format("the file needs more than S3's {} parts", kMaxParts),
                   .remedy = fmt::format("raise `{}`", hadoop::kPartSize.name)});
    }
    AwaitParts(kPartsAtOnce - 1);
    auto send = [this, number = std::to_string(parts_),
                 part = std::exchange(part_, std::make_unique<UploadBuffer>())]() mutable {
      const std::unique_ptr<UploadBuffer> bytes = std::move(part);  // Freed once it is sent.
      const HttpReply reply =
          client_.Demand({"PUT", upload_.key, {{"partNumber", number}, {"uploadId", upload_.id}}, {}, bytes->Finish()},
                         "upload a part");
      return fmt::format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag></Part>", number, reply.Header("ETag"));
    };
    sending_.push_back(std::async(std::launch::async, std::move(send)));
  }

  void AwaitParts(size_t most_left) {
    for (; sending_.size() > most_left; sending_.pop_front()) upload_.parts += sending_.front().get();
  }

  S3Client& client_;
  std::string staged_;
  size_t part_bytes_;
  PendingUpload upload_;
  std::unique_ptr<UploadBuffer> part_ = std::make_unique<UploadBuffer>();
  int parts_ = 0;
  std::deque<std::shared_future<std::string>> sending_;  // Shared, so that a failure can be met twice.
  bool closed_ = false;
};

}  // namespace

std::optional<PendingUpload> PendingUpload::NotedAt(S3Client& client, const std::string& staged,
                                                    const HttpReply& head) {
  if (head.Header(kNoteHeader).empty()) return std::nullopt;
  std::istringstream note(client.Demand({"GET", staged}, "read the note of an upload").body);
  PendingUpload upload;
  for (std::string* line : {&upload.id, &upload.mark, &upload.parts}) std::getline(note, *line);
  std::getline(note, upload.key, '\0');
  if (!upload.id.empty() && !upload.key.empty()) return upload;
  throw Error({.code = "IO_ERROR", .place = client.PathOf(staged), .cause = "this note of an upload is damaged"});
}

void PendingUpload::Complete(S3Client& client) const {
  const std::string body = fmt::format("<CompleteMultipartUpload>{}</CompleteMultipartUpload>", parts);
  const HttpReply reply =
      client.Send({"POST", key, {{"uploadId", id}}, {{"Content-Type", "application/xml"}}, body, /*is_long=*/true});
  if (!reply.ok() && !client.IsMarked(key, mark)) client.Refuse(reply, key, "complete the upload");
}

void PendingUpload::Abort(S3Client& client) const {
  const HttpReply reply = client.Send({"DELETE", key, {{"uploadId", id}}});
  if (!reply.ok() && reply.status != 404) client.Refuse(reply, key, "abandon the upload");
}

std::unique_ptr<WritableFile> MakeS3Writer(S3Client& client, std::string key, std::string staged) {
  return std::make_unique<S3Writer>(client, std::move(key), std::move(staged));
}

}  // namespace weir
