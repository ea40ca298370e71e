// Stages that take text to vectors.
#include <absl/strings/str_split.h>

#include <algorithm>

#include "engine/functions/numbers/murmur3.h"
#include "engine/functions/strings/letter_case.h"
#include "engine/ml/stage.h"
#include "engine/ml/stages/word_index.h"

namespace weir::ml {
namespace {

// MLlib's default: the Snowball project's English list, as NLTK extends it.
constexpr char kEnglishStopWords[] =
    "a about above after again against all am an and any are aren't as at be because been before being below between "
    "both but by can can't cannot could couldn't did didn't do does doesn't doing don don't down during each few for "
    "from further had hadn't has hasn't have haven't having he he'd he'll he's her here here's hers herself him "
    "himself his how how's i i'd i'll i'm i've if in into is isn't it it's its itself just let's me more most mustn't "
    "my myself no nor not now of off on once only or other ought our ours ourselves out over own s same shan't she "
    "she'd she'll she's should shouldn't so some such t than that that's the their theirs them themselves then there "
    "there's these they they'd they'll they're they've this those through to too under until up very was wasn't we "
    "we'd we'll we're we've were weren't what what's when when's where where's which while who who's whom why why's "
    "will with won't would wouldn't you you'd you'll you're you've your yours yourself yourselves";

bool IsJavaSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

class Tokenizer final : public ColumnStage {
 public:
  explicit Tokenizer(const FittedStage& fitted) : ColumnStage(fitted.params) {}

  void Apply(Frame& frame) const override {
    const ColumnPtr texts = frame.Texts(input_);
    RefuseNulls(*texts, input_);
    MutableColumnPtr lists = Column::Make(Type::Array(TypeId::kString));
    Column& words = lists->mutable_child(0);
    for (size_t row = 0; row < frame.rows(); ++row) {
      const size_t first = words.size();
      Split(LowerCase(words.arena(), texts->Get<std::string_view>(row)), words);
      lists->AppendList(first);
    }
    frame.Set(output_, std::move(lists));
  }

 private:
  // As Java's split("\\s"), which keeps empty words but for those at the end.
  static void Split(std::string_view text, Column& words) {
    if (text.empty()) return words.Append(text);
    while (!text.empty() && IsJavaSpace(text.back())) text.remove_suffix(1);
    while (!text.empty()) {
      const std::string_view word(text.begin(), std::ranges::find_if(text, IsJavaSpace));
      words.Append(word);
      text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
  }
};

class StopWordsRemover final : public ColumnStage {
 public:
  explicit StopWordsRemover(const FittedStage& fitted)
      : ColumnStage(fitted.params), exact_(fitted.params.Boolean("caseSensitive")), stop_words_(List(fitted.params)) {}

  void Apply(Frame& frame) const override {
    const ColumnPtr given = frame.Words(input_);
    const Column& words = given->child(0);
    Arena scratch;
    Selection kept;
    std::vector<ListEntry> entries;
    for (size_t row = 0; row < frame.rows(); ++row) {
      const auto list = given->Get<ListEntry>(row);
      const auto first = static_cast<uint32_t>(kept.size());
      for (RowIndex i = list.offset; i < list.end(); ++i) {
        if (words.IsNull(i) || !IsStopWord(words.Get<std::string_view>(i), scratch)) kept.push_back(i);
      }
      entries.push_back({first, static_cast<uint32_t>(kept.size()) - first});
    }
    MutableColumnPtr lists = Column::MakeList(given->type(), Take(given->children()[0], kept), frame.rows());
    std::ranges::copy(entries, lists->mutable_values<ListEntry>());
    lists->Retain(given);
    frame.Set(output_, std::move(lists));
  }

 private:
  std::vector<std::string> List(const Params& params) const {
    std::vector<std::string> words = absl::StrSplit(kEnglishStopWords, ' ');
    if (params.Has("stopWords")) words = params.Texts("stopWords");
    Arena scratch;
    for (std::string& word : words) word = std::string(exact_ ? word : LowerCase(scratch, word));
    return words;
  }

  bool IsStopWord(std::string_view word, Arena& scratch) const {
    return stop_words_.Find(exact_ ? word : LowerCase(scratch, word)) < stop_words_.size();
  }

  bool exact_;
  WordIndex stop_words_;
};

class HashingTf final : public ColumnStage {
 public:
  explicit HashingTf(const FittedStage& fitted)
      : ColumnStage(fitted.params),
        width_(static_cast<int32_t>(fitted.params.Count("numFeatures"))),
        binary_(fitted.params.Boolean("binary")) {}

  void Apply(Frame& frame) const override {
    const ColumnPtr lists = frame.Words(input_);
    Vectors counts = Vectors::Sparse(width_);
    std::vector<uint32_t> indices;
    for (size_t row = 0; row < frame.rows(); ++row) {
      const auto list = lists->Get<ListEntry>(row);
      indices.clear();
      for (size_t i = list.offset; i < list.end(); ++i) indices.push_back(IndexOf(lists->child(0), i));
      std::ranges::sort(indices);
      for (size_t i = 0; i < indices.size(); ++i) {
        if (i == 0 || indices[i] != indices[i - 1]) {
          counts.Add(indices[i], 1);
        } else if (!binary_) {
          counts.values.back() += 1;
        }
      }
      counts.EndRow();
    }
    frame.Set(output_, std::move(counts));
  }

 private:
  uint32_t IndexOf(const Column& words, size_t i) const {
    constexpr uint32_t kSeed = 42;
    const auto hash = static_cast<int32_t>(words.IsNull(i) ? kSeed : Murmur3(words.Get<std::string_view>(i), kSeed));
    const int32_t remainder = hash % width_;
    return remainder + (remainder < 0 ? width_ : 0);
  }

  int32_t width_;
  bool binary_;
};

}  // namespace

void AddTextStages(std::vector<StageKind>& kinds) {
  const std::string columns = "inputCol! outputCol! ";
  kinds.push_back({"Tokenizer", "Tokenizer", Task::kFeatures, columns, nullptr, MakeStage<Tokenizer>});
  kinds.push_back({"StopWordsRemover", "StopWordsRemover", Task::kFeatures,
                   columns + "inputCols outputCols stopWords caseSensitive=false|true locale", nullptr,
                   MakeStage<StopWordsRemover>});
  kinds.push_back({"HashingTF", "HashingTF", Task::kFeatures, columns + "numFeatures=262144 binary=false|true", nullptr,
                   MakeStage<HashingTf>});
}

}  // namespace weir::ml
