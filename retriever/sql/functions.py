"""The functions that a query may call. Each computes on its arguments, or reads the clock, and no more."""

_OPERATORS = """
+ - * / // % ** ^ & | ~ << >> @ && <@ @> ^@ || ->> !__postfix ~~ !~~ ~~* !~~* ~~~
add subtract multiply divide decimal_division fdiv fmod mod xor if nullif switch greatest least typeof error
"""
_ARITHMETIC = """
abs acos acosh asin asinh atan atan2 atanh binom bit_count cbrt ceil ceiling cos cosh cot degrees even exp
factorial floor gamma gcd isfinite isinf isnan lcm lgamma ln log log10 log2 nextafter pi pow power radians
random round round_even roundbankers sign signbit sin sinh sqrt tan tanh trunc equi_width_bins
"""
_TEXT = """
ascii bar base64 bin bit_length char_length character_length chr concat concat_ws contains damerau_levenshtein
decode editdist3 encode ends_with format format_bytes from_base64 from_hex hamming hash hex ilike_escape instr
jaccard jaro_similarity jaro_winkler_similarity lcase left left_grapheme len length length_grapheme
levenshtein like_escape lower lpad ltrim md5 mismatches nfc_normalize not_ilike_escape not_like_escape
octet_length ord overlay position prefix printf repeat replace reverse right right_grapheme rpad rtrim sha1
sha256 split split_part starts_with str_split str_split_regex string_split string_split_regex string_to_array
strip_accents strlen strpos substr substring substring_grapheme suffix to_base to_base64 to_hex translate trim
ucase unhex unicode upper url_decode url_encode
regexp_escape regexp_extract regexp_extract_all regexp_full_match regexp_matches regexp_replace
regexp_split_to_array regexp_split_to_table
json_array json_array_length json_contains json_exists json_extract json_extract_string json_keys json_object
json_type json_valid json_value to_json
"""
_TIMES = """
age ago century current_date current_localtimestamp date date_add date_diff date_part date_sub date_trunc
datediff datepart datesub datetrunc day dayname dayofmonth dayofweek dayofyear days_in_month decade epoch
epoch_ms epoch_ns epoch_us era get_current_timestamp hour isodow isoyear julian last_day make_date make_time
make_timestamp make_timestamp_ms make_timestamptz microsecond millennium millisecond minute month monthname
normalized_interval now quarter second strftime strptime time_bucket timezone to_centuries to_days to_decades
to_hours to_microseconds to_millennia to_milliseconds to_minutes to_months to_quarters to_seconds to_timestamp
to_weeks to_years today try_strptime week weekday weekofyear year yearweek
"""
_LISTS = """
aggregate apply array_pop_back array_pop_front array_push_back array_push_front array_length array_to_string
cardinality element_at filter flatten generate_series generate_subscripts grade_up range reduce row unnest
map map_concat map_contains map_entries map_extract map_extract_value map_from_entries map_keys map_values
struct_concat struct_extract struct_extract_at struct_insert struct_keys struct_pack struct_update
struct_values unpivot_list
"""
_LIST_OPERATIONS = """
aggr aggregate append apply cat concat contains distinct element extract filter grade_up has has_all has_any
indexof intersect pack position prepend reduce resize reverse reverse_sort select slice sort transform unique
value where zip
"""
"""Each has two names, such as `list_sort` and `array_sort`."""
_AGGREGATES = """
any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max arg_max_null arg_max_nulls_last
arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or bit_xor bool_and bool_or
corr count count_if count_star countif covar_pop covar_samp decimal_average entropy favg first fsum geomean
geometric_mean group_concat histogram histogram_exact kahan_sum kurtosis kurtosis_pop last list listagg mad
max max_by mean median min min_by mode product quantile quantile_cont quantile_disc regr_avgx regr_avgy
regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy sem skewness stddev stddev_pop
stddev_samp string_agg sum sumkahan var_pop var_samp variance wavg weighted_avg
"""
"""Many also apply to a list, such as `list_sum`."""
_WINDOWS = """
cume_dist dense_rank fill first_value lag last_value lead nth_value ntile percent_rank rank rank_dense
row_number
"""

FUNCTIONS = frozenset(
    (_OPERATORS + _ARITHMETIC + _TEXT + _TIMES + _LISTS + _AGGREGATES + _WINDOWS).split()
    + [f"{kind}_{name}" for kind in ("list", "array") for name in _LIST_OPERATIONS.split()]
    + [f"list_{name}" for name in _AGGREGATES.split()]
)
TABLE_FUNCTIONS = frozenset({"generate_series", "range", "unnest"})
"""Those that may stand after FROM."""
