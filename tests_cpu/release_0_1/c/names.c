/* Every name and synonym that release 0.1 listed. Programs and files hold these hashes. */
#include <stdio.h>
#include <string.h>

#include "client.h"

static const struct {
  const char* name;
  Nd4jLong hash;
  int inputs, outputs;
} kOps[] = {
    {"abs", -6718648187967262128, 1, 1},
    {"abs_bp", -8526557250069861785, 2, 1},
    {"add", -5176033361941572836, 2, 1},
    {"add_bp", 6348997520921298243, 3, 2},
    {"assign", -4191230803216205182, 2, 1},
    {"assign_bp", 6321481823254524261, 3, 2},
    {"boolean_and", -6380517391066002718, 2, 1},
    {"boolean_or", 901077105853223589, 2, 1},
    {"boolean_xor", 5509381862960220554, 2, 1},
    {"cast", -1405832323320312455, 1, 1},
    {"Cast", -1405832323320312455, 1, 1},
    {"cast_bp", 1232094369099714646, 2, 1},
    {"copy", -4191230803216205182, 2, 1},
    {"Div", 1712336655213191864, 2, 1},
    {"divide", 1712336655213191864, 2, 1},
    {"divide_bp", 5320630687565048015, 3, 2},
    {"divide_no_nan", -165247604925879887, 2, 1},
    {"divide_no_nan_bp", -1844732063884124498, 3, 2},
    {"equal", -7275249071627601759, 2, 1},
    {"equals", -7275249071627601759, 2, 1},
    {"exp", -6980849068823177681, 1, 1},
    {"exp_bp", -2302175249000526248, 2, 1},
    {"expm1", 8122903726061921797, 1, 1},
    {"expm1_bp", -2890633726605996894, 2, 1},
    {"floordiv", 2603274044686747213, 2, 1},
    {"floordiv_bp", -2646858067686121878, 3, 2},
    {"floormod", 3391814397790410640, 2, 1},
    {"floormod_bp", -9131805203059636057, 3, 2},
    {"greater", 48145667459848535, 2, 1},
    {"greater_equal", -720876066727866115, 2, 1},
    {"identity", 1117335895801582653, 1, 1},
    {"identity_bp", -1357291405526528774, 2, 1},
    {"igamma", 6204691472532723955, 2, 1},
    {"igamma_bp", 3116344608222446524, 3, 2},
    {"igammac", 5157965941357840122, 2, 1},
    {"igammac_bp", 9180546512099055645, 3, 2},
    {"less", 5484196977525668316, 2, 1},
    {"less_equal", 8742441915772541318, 2, 1},
    {"log", 1996391160039757463, 1, 1},
    {"log1p", -4974686049494276124, 1, 1},
    {"log1p_bp", 4556593412686842923, 2, 1},
    {"log_bp", -8850017150305294016, 2, 1},
    {"maximum", 3046868255897160103, 2, 1},
    {"maximum_bp", -1970737574790524432, 3, 2},
    {"meshgrid", -9046274688859278403, -1, -1},
    {"minimum", -9156069580352960523, 2, 1},
    {"minimum_bp", -7666300792159966158, 3, 2},
    {"mod", 7689286348866816828, 2, 1},
    {"mod_bp", -2145136533217636125, 3, 2},
    {"Mul", 5466510734739611169, 2, 1},
    {"multiply", 5466510734739611169, 2, 1},
    {"multiply_bp", 7157437780130217790, 3, 2},
    {"neg", 3918619761760018342, 1, 1},
    {"neg_bp", -330768045449974439, 2, 1},
    {"not_equals", -2979219751212264301, 2, 1},
    {"percentile", -832180138476333257, 1, 1},
    {"Pow", -3164944494647988086, 2, 1},
    {"Pow_bp", 1694446072664024973, 3, 2},
    {"PowDerivative", -2543207527486992, 2, 1},
    {"RDiv", -7721916716092201800, 2, 1},
    {"realdiv", -5703288138645919278, 2, 1},
    {"RealDiv", -5703288138645919278, 2, 1},
    {"realdiv_bp", -5831131178917303979, 3, 2},
    {"reduce_mean", -71884378050285375, 1, 1},
    {"reduce_mean_bp", 9069226626277924062, 2, 1},
    {"reduce_sum", 3909658894160647641, 1, 1},
    {"reduce_sum_bp", 7884582012829134262, 2, 1},
    {"reversedivide", -7721916716092201800, 2, 1},
    {"reversedivide_bp", 2572788237391900367, 3, 2},
    {"reversemod", -7030254917845679812, 2, 1},
    {"reversemod_bp", 6728798225520556771, 3, 2},
    {"reversesubtract", 1398547444856614423, 2, 1},
    {"reversesubtract_bp", -3643018991616969280, 3, 2},
    {"RSub", 1398547444856614423, 2, 1},
    {"select", 7831589806115581057, 3, 1},
    {"select_bp", 7251900215120833182, 4, 2},
    {"set", -4191230803216205182, 2, 1},
    {"sigmoid", 1941084838819394691, 1, 1},
    {"sigmoid_bp", -3032164775318927188, 2, 1},
    {"sqrt", -3551981871179213377, 1, 1},
    {"sqrt_bp", 5611706178400377032, 2, 1},
    {"square", 1457700267894736042, 1, 1},
    {"square_bp", -9071537327369952083, 2, 1},
    {"squareddifference", 2810175394132026204, 2, 1},
    {"squaredsubtract", 2810175394132026204, 2, 1},
    {"squaredsubtract_bp", -2499029298355809661, 3, 2},
    {"Sub", -5932061311180979177, 2, 1},
    {"sub", -5932061311180979177, 2, 1},
    {"subtract", -5932061311180979177, 2, 1},
    {"subtract_bp", -505615529529540672, 3, 2},
    {"tf_atan2", -1612811903677013297, 2, 1},
    {"tf_atan2_bp", -195070784753809416, 3, 2},
    {"truncatediv", 931168896899171175, 2, 1},
    {"truncatediv_bp", 9022634778730208432, 3, 2},
};

Nd4jLong hashOf(const char* name) {
  for (int i = 0; i < COUNT(kOps); ++i) {
    if (strcmp(kOps[i].name, name) == 0) return kOps[i].hash;
  }
  return 0;
}

static bool isListed(const char* start) {
  for (const char* record = getAllCustomOps(); *record != '\0'; record = strchr(record, ';') + 1) {
    if (strncmp(record, start, strlen(start)) == 0) return true;
  }
  return false;
}

void checkNames(void) {
  for (int i = 0; i < COUNT(kOps); ++i) {
    char start[100];
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.*): glibc has no snprintf_s */
    snprintf(start, sizeof start, "%s:%lld:%d:%d:", kOps[i].name, kOps[i].hash, kOps[i].inputs, kOps[i].outputs);
    check(isListed(start), start, __FILE__, __LINE__);
  }
}
