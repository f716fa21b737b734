version: v2
clean: true
inputs:
  - directory: ../../proto
plugins:
  - local: protoc-gen-ts_proto
    out: src/generated
    strategy: all
    opt:
      - outputServices=generic-definitions
      - outputJsonMethods=false
      - outputIndex=true
      - useExactTypes=false
      - removeEnumPrefix=true
      - unrecognizedEnum=false
      - initializeFieldsAsUndefined=false
      - importSuffix=.js
