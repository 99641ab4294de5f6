#include "graph/model/Training.h"

#include <fnmatch.h>

#include "libnd4j/Types.h"

namespace sd::graph {
namespace {

bool canTrain(const Value& value) { return value.array != nullptr && isFloat(value.type) && !value.isInNode; }

/// The pattern for fnmatch in which only * is special. Names often have brackets.
std::string withOnlyStars(std::string_view pattern) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter == '?' || letter == '[' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

}  // namespace

Training trainingOf(const Value& value) {
  return value.kind == VariableType::Variable && isFloat(value.type) ? value.training : Training::Frozen;
}

bool isListed(const Value& value) {
  return isFloat(value.type) && (value.kind == VariableType::Variable || value.training == Training::Frozen);
}

void setTrainable(NamedModel& model, int index, bool trainable) {
  Value& value = model.values[index];
  if (trainable && value.kind != VariableType::Variable) {
    value = Value::holding(value.name, VariableType::Variable, value.array->to(model.device));
    // A graph that was prepared earlier keeps the constant.
    value.sharesArray = true;
  }
  if (value.kind == VariableType::Variable) value.training = trainable ? Training::Trained : Training::Frozen;
  model.trainingChanges.push_back(index);
}

void setTrainable(NamedModel& model, std::string_view pattern, bool trainable) {
  if (pattern.find('*') == std::string_view::npos || model.indexByName.contains(std::string(pattern))) {
    const int index = model.find(pattern);
    if (!canTrain(model.values[index]))
      refuse("'", pattern, "' is no float array of the graph, so it cannot be trained or frozen");
    return setTrainable(model, index, trainable);
  }
  const std::string glob = withOnlyStars(pattern);
  bool matches = false;
  for (int index = 0; index < std::ssize(model.values) && glob.find('\0') == std::string::npos; ++index) {
    const Value& value = model.values[index];
    if (!isListed(value) || !canTrain(value) || fnmatch(glob.c_str(), value.name.c_str(), 0) != 0) continue;
    setTrainable(model, index, trainable);
    matches = true;
  }
  if (!matches) refuse("no float array of the graph has a name like '", pattern, "'");
}

}  // namespace sd::graph
