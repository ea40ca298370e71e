// The functions that Spark writes in a column's name otherwise than they were called.

#include "engine/sql/binder/column_name.h"
#include "engine/sql/word_list.h"

namespace weir::sql {
namespace {

constexpr size_t kAny = SIZE_MAX;

struct Spelling {
  std::string_view functions;  // Separated by spaces.
  size_t arguments;
  std::string_view pattern;
};

constexpr Spelling kSpellings[] = {
    {"and", kAny, "($0 AND $1)"},
    {"or", kAny, "($0 OR $1)"},
    {"not", 1, "(NOT $0)"},
    {"in", kAny, "($0 IN ($+))"},
    {"isnull", 1, "($0 IS NULL)"},
    {"isnotnull", 1, "($0 IS NOT NULL)"},
    {"like", 2, "$0 LIKE $1"},
    {"like", 3, "$0 LIKE $1 ESCAPE '$2'"},
    {"ilike", 3, "$f($0, $1)"},
    {"if", 3, "(IF($*))"},
    {"extract datepart", 2, "$f($0 FROM $1)"},
    {"window session_window", kAny, "$f"},
    {"rank dense_rank percent_rank", kAny, "$F()"},
    {"lag lead", 1, "$f($0, 1, NULL)"},
    {"lag lead", 2, "$f($*, NULL)"},

    {"first first_value last last_value any_value approx_count_distinct", kAny, "$f($0)"},
    {"from_json from_csv from_xml to_json to_csv schema_of_json schema_of_csv mode", 2, "$f($0)"},
    {"from_json from_csv", 3, "$f($0)"},
    {"approx_top_k", 1, "$f($0, 5, 10000)"},
    {"approx_top_k", 2, "$f($*, 10000)"},
    {"approx_top_k_accumulate", 1, "$f($0, 10000)"},
    {"approx_top_k_estimate", 1, "$f($0, 5)"},
    {"array_agg", 1, "collect_list($0)"},
    {"listagg string_agg", 1, "$f($0, NULL)"},
    {"percentile_approx approx_percentile", 2, "$f($*, 10000)"},

    {"boolean tinyint smallint int bigint float double decimal string binary date timestamp", 1, "$0"},
    {"ceil floor", 1, "$F($0)"},
    {"log", 1, "LOG(E(), $0)"},
    {"log log2 log10 log1p exp expm1 sqrt cbrt power signum hypot e pi degrees radians rlike regexp regexp_like "
     "sin cos tan cot sec csc asin acos atan atan2 sinh cosh tanh asinh acosh atanh",
     kAny, "$F($*)"},
    {"round bround make_ym_interval", 1, "$f($0, 0)"},
    {"positive", 1, "(+ $0)"},
    {"+ - * / % div & | ^ = < <= > >= <=>", 2, "($0 $f $1)"},
    {"random", kAny, "rand($*)"},

    {"substr substring", 2, "$f($*, 2147483647)"},
    {"trim", 2, "TRIM(BOTH $0 FROM $1)"},
    {"ltrim", 2, "TRIM(LEADING $0 FROM $1)"},
    {"rtrim", 2, "TRIM(TRAILING $0 FROM $1)"},
    {"lpad rpad", 2, "$f($*,  )"},
    {"replace", 2, "$f($*, )"},
    {"locate position regexp_extract regexp_extract_all percentile", 2, "$f($*, 1)"},
    {"regexp_replace", 3, "$f($*, 1)"},
    {"regexp_instr", 2, "$f($*, 0)"},
    {"split", 2, "$f($*, -1)"},
    {"overlay", 3, "$f($*, -1)"},
    {"mask", 1, "$f($0, X, x, n, NULL)"},
    {"mask", 2, "$f($*, x, n, NULL)"},
    {"mask", 3, "$f($*, n, NULL)"},
    {"mask", 4, "$f($*, NULL)"},
    {"sentences", 1, "$f($0, , )"},
    {"sentences", 2, "$f($*, )"},
    {"aes_encrypt", 2, "$f($*, GCM, DEFAULT, , )"},
    {"aes_encrypt", 3, "$f($*, DEFAULT, , )"},
    {"aes_encrypt", 4, "$f($*, , )"},
    {"aes_encrypt", 5, "$f($*, )"},
    {"aes_decrypt try_aes_decrypt", 2, "$f($*, GCM, DEFAULT, )"},
    {"aes_decrypt try_aes_decrypt", 3, "$f($*, DEFAULT, )"},
    {"aes_decrypt try_aes_decrypt", 4, "$f($*, )"},
    {"to_varchar", 2, "to_char($*)"},
    {"str_to_map", 1, "$f($0, ,, :)"},
    {"str_to_map", 2, "$f($*, :)"},

    {"unix_timestamp", 0, "$f(current_timestamp(), yyyy-MM-dd HH:mm:ss)"},
    {"unix_timestamp to_unix_timestamp from_unixtime", 1, "$f($0, yyyy-MM-dd HH:mm:ss)"},
    {"try_make_timestamp", 7, "$f($0, $1, $2, $3, $4, $5)"},
    {"dateadd", 2, "date_add($*)"},
    {"months_between", 2, "$f($*, true)"},
    {"curdate", 0, "current_date()"},
    {"convert_timezone", 2, "$f(current_timezone(), $*)"},
    {"make_interval try_make_interval", 0, "$f(0, 0, 0, 0, 0, 0, 0.000000)"},
    {"make_interval try_make_interval", 1, "$f($*, 0, 0, 0, 0, 0, 0.000000)"},
    {"make_interval try_make_interval", 2, "$f($*, 0, 0, 0, 0, 0.000000)"},
    {"make_interval try_make_interval", 3, "$f($*, 0, 0, 0, 0.000000)"},
    {"make_interval try_make_interval", 4, "$f($*, 0, 0, 0.000000)"},
    {"make_interval try_make_interval", 5, "$f($*, 0, 0.000000)"},
    {"make_interval try_make_interval", 6, "$f($*, 0.000000)"},
    {"make_dt_interval", 0, "$f(0, 0, 0, 0.000000)"},
    {"make_ym_interval", 0, "$f(0, 0)"},
    {"make_dt_interval", 1, "$f($0, 0, 0, 0.000000)"},
    {"make_dt_interval", 2, "$f($*, 0, 0.000000)"},
    {"make_dt_interval", 3, "$f($*, 0.000000)"},

    {"array_sort", 1,
     "$f($0, lambdafunction((IF((($v IS NULL) AND ($v IS NULL)), 0, (IF(($v IS NULL), 1, (IF(($v IS NULL), -1, "
     "(IF(($v < $v), -1, (IF(($v > $v), 1, 0)))))))))), $v, $v))"},
    {"sort_array", 1, "$f($0, true)"},
    {"aggregate reduce", 3, "$f($*, lambdafunction($v, $v))"},
    {"variant_get try_variant_get", 3, "$f($0, $1)"},
    {"assert_true", 1, "$f($0, '$0' is not true!)"},
    {"raise_error", 1, "$f(USER_RAISED_EXCEPTION, map(errorMessage, $0))"},
    {"spark_partition_id", 0, "$F()"},
    {"current_database", 0, "current_schema()"},
};

}  // namespace

std::string_view SpellingOf(std::string_view function, size_t arguments) {
  for (const Spelling& spelling : kSpellings) {
    if ((spelling.arguments == kAny || spelling.arguments == arguments) && ListsWord(spelling.functions, function)) {
      return spelling.pattern;
    }
  }
  return "$f($*)";
}

}  // namespace weir::sql
