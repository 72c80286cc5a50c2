PRAGMA application_id = 0;
PRAGMA auto_vacuum = 2;
PRAGMA journal_mode = wal;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE blob_parts (
            hash TEXT NOT NULL, part INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (hash, part)
        );
CREATE TABLE blobs (hash TEXT PRIMARY KEY, size INTEGER NOT NULL, data BLOB);
INSERT INTO "blobs" VALUES('19756f7b6150b1f93467d90e6fc8800257bf639e83ab715a52d56ebe0d7fc946',76,CAST('## Steps
1. run: `echo job > landed`
## Done when
- `test -e landed` passes
' AS BLOB));
INSERT INTO "blobs" VALUES('e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',0,CAST('' AS BLOB));
INSERT INTO "blobs" VALUES('4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf',4,CAST('job
' AS BLOB));
INSERT INTO "blobs" VALUES('44b3312335baac50637559a5b3b5f511d67ff9917c19d8f3a597e4e188b91d79',39,CAST('## Steps
1. run: `echo job > branched`
' AS BLOB));
INSERT INTO "blobs" VALUES('c57ef51e04c5a0c7c789814caabeeea9ce12fedac886293c5cb33f329606d051',100,CAST('## Steps
1. run: `mkdir out; echo built > out/x; echo one > resumed`
1. run: `cat out/x >> resumed`
' AS BLOB));
INSERT INTO "blobs" VALUES('2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806',4,CAST('one
' AS BLOB));
INSERT INTO "blobs" VALUES('c049cada56193210d4532aaf76c7f2748d0dbf770bfe56dc1e86b5deb56b5756',38,CAST('## Steps
1. run: `echo job >> merged`
' AS BLOB));
INSERT INTO "blobs" VALUES('a203576b3de93d6469b85147d96b8b60ef45d97dbd402352b4fc54ae6766cc0a',235,CAST('line 1
line 2
line 3
line 4
line 5
line 6
line 7
line 8
line 9
line 10
line 11
line 12
line 13
line 14
line 15
line 16
line 17
line 18
line 19
line 20
line 21
line 22
line 23
line 24
line 25
line 26
line 27
line 28
line 29
line 30
job
' AS BLOB));
INSERT INTO "blobs" VALUES('a328ec5f9c28d95bf62c6d4376a2fef757d00f158bc7b1d2776ec200d5429ead',231,CAST('line 1
line 2
line 3
line 4
line 5
line 6
line 7
line 8
line 9
line 10
line 11
line 12
line 13
line 14
line 15
line 16
line 17
line 18
line 19
line 20
line 21
line 22
line 23
line 24
line 25
line 26
line 27
line 28
line 29
line 30
' AS BLOB));
INSERT INTO "blobs" VALUES('4b4a14f095814e8a7d00486515b707a4a48c738233b66cd0a243578d3ea4c642',224,CAST('line 2
line 3
line 4
line 5
line 6
line 7
line 8
line 9
line 10
line 11
line 12
line 13
line 14
line 15
line 16
line 17
line 18
line 19
line 20
line 21
line 22
line 23
line 24
line 25
line 26
line 27
line 28
line 29
line 30
' AS BLOB));
INSERT INTO "blobs" VALUES('9facf0846d591e0cd69e06d2b41f72544de997ae70fe7ffc6f7658238d9d2836',228,CAST('line 2
line 3
line 4
line 5
line 6
line 7
line 8
line 9
line 10
line 11
line 12
line 13
line 14
line 15
line 16
line 17
line 18
line 19
line 20
line 21
line 22
line 23
line 24
line 25
line 26
line 27
line 28
line 29
line 30
job
' AS BLOB));
INSERT INTO "blobs" VALUES('ae73e77aafeac61a9a82b26534edd076914a20ff646ce16b6e5ea7376e9e89f5',119,CAST('{"edits":[{"path":"merged","change":"edited","hash":"f7bc2328d47a"}],"fork":"039526ba92ae64b287d434a05d99002680da9dfe"}' AS BLOB));
INSERT INTO "blobs" VALUES('d9588e12c41355cd6f41bb0448d93831a41d149e193c626301a72f1ff103cef2',58,CAST('## Steps
1. run: `echo job >> raced; echo ''CUE''; sleep 1`
' AS BLOB));
INSERT INTO "blobs" VALUES('4119679637c83ecbd1abf4c7bb8060cb22ef52c56dab954c534cba4c23eab75d',4,CAST('CUE
' AS BLOB));
INSERT INTO "blobs" VALUES('78ffd0ad912a73c86130685e1e1d08fdcd8866d5912d45950ca33f29d648d5a1',231,CAST('MINE 1
line 2
line 3
line 4
line 5
line 6
line 7
line 8
line 9
line 10
line 11
line 12
line 13
line 14
line 15
line 16
line 17
line 18
line 19
line 20
line 21
line 22
line 23
line 24
line 25
line 26
line 27
line 28
line 29
line 30
' AS BLOB));
INSERT INTO "blobs" VALUES('398434c2f1a8dc449155299435d4352d6444a5295e887382eaf8e58b4fa2a2e2',118,CAST('{"edits":[{"path":"raced","change":"edited","hash":"da11e556b456"}],"fork":"961c551fd092b259ee9693b3237ebed5125c595d"}' AS BLOB));
INSERT INTO "blobs" VALUES('99478c558d9f071c1e69eba7ba7c60f6cd958e8ef2f1a26b8e7ad7e1c08a3bf1',12,CAST('do the whole' AS BLOB));
INSERT INTO "blobs" VALUES('44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',2,CAST('{}' AS BLOB));
INSERT INTO "blobs" VALUES('5c35897b921b22f86018e73e1abf7d993b26a44c34fc5ad94f640f18bec2d9f1',49,CAST('# Project files
.gitignore
cut1
cut2
merged
raced' AS BLOB));
INSERT INTO "blobs" VALUES('7be5f962d0f9712ae0dd5d5ef42eaaa71e26391ebd3bb173a738b4838a7b6f4e',51,CAST('{"mode": "delegate", "text": "", "tasks": ["part"]}' AS BLOB));
INSERT INTO "blobs" VALUES('223a363f3429cc4a2e77da2e64088f050d5f48e7e3569b789883d33c796e0fc8',127,CAST('{"mode": "plan", "text": "doing it", "actions": [{"action": "file_write", "path": "part", "content": "part\n"}], "more": false}' AS BLOB));
INSERT INTO "blobs" VALUES('ce9cb3e5cfe98d666289bc2955b80badbb1862c06771771be3bb7762b7f41183',5,CAST('part
' AS BLOB));
INSERT INTO "blobs" VALUES('279ce2138fb4c265394420dd65b37b796c98d67050e5dca9744992eac807cde2',46,CAST('## Steps
1. run: `echo job | tee cut1 > cut2`
' AS BLOB));
INSERT INTO "blobs" VALUES('32d33d06164e26d28cf8e4ede8c6f631349f33c0c17a36739dedc00f27718be7',173,CAST('{"edits":[{"path":"cut1","change":"edited","hash":"2a3e94937fdf"},{"path":"cut2","change":"edited","hash":"2a3e94937fdf"}],"fork":"e2903b6177d5e85de79483cbd32a1bf7647ac48f"}' AS BLOB));
CREATE TABLE calls (
            id TEXT PRIMARY KEY, job TEXT NOT NULL, model TEXT NOT NULL, at TEXT NOT NULL,
            open INTEGER NOT NULL, counted_usd TEXT NOT NULL, counted_tokens INTEGER NOT NULL,
            cost_usd TEXT, input_tokens INTEGER, output_tokens INTEGER, key TEXT, blob TEXT, incomplete TEXT
        );
INSERT INTO "calls" VALUES('6ba5a65f2f6cb943','d1ec2e8c9d','openai:planner','2026-12-30T02:11:20.492450+00:00',0,'0.000671',0,'0.000671',606,13,'d1ec2e8c9d/step-1/attempt-1/turn-0','7be5f962d0f9712ae0dd5d5ef42eaaa71e26391ebd3bb173a738b4838a7b6f4e',NULL);
INSERT INTO "calls" VALUES('058645eab7e41575','d1ec2e8c9d','openai:planner','2026-12-30T02:11:20.691261+00:00',0,'0.000688',0,'0.000688',528,32,'6c504631f9/step-1/attempt-1/turn-0','223a363f3429cc4a2e77da2e64088f050d5f48e7e3569b789883d33c796e0fc8',NULL);
CREATE TABLE events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "events" VALUES(1,1,'job/7690bd4052',1,0,'job.created','2026-12-30T02:11:14.984606+00:00','','{"kind":"contract","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"echo job > landed","steps":[{"title":"echo job > landed","text":"run: `echo job > landed`","command":"echo job > landed","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[{"text":"`test -e landed` passes","command":"test -e landed","exits":0}],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":[]},"contract_hash":"19756f7b6150b1f93467d90e6fc8800257bf639e83ab715a52d56ebe0d7fc946","contract_path":"../contract.md","models":{"planner":"openai:planner"},"budget":"2","yes":true,"review":true,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','dec1c6801edfcfbfa17010dbaea6f6c18f21dcccec28c0b4e686f2ab4b284326');
INSERT INTO "events" VALUES(2,1,'board/eb017224366664b9e14ac1fb245d1fc4',1,0,'board.called','2026-12-30T02:11:15.021597+00:00','','{"at":1798596675.02148,"agent":"job-7690bd4052","facts":[{"fact":"declared","agent":{"name":"job-7690bd4052","objective":"echo job > landed","workspace":"/tmp/pact-sample/project (the stage of 7690bd4052)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["3108462e4d633911","e25d630cf070",null]}','2ec44ca7f8b5d5c3ffa4162e16657e11abca39e0c5194852057123c905305ace');
INSERT INTO "events" VALUES(3,1,'job/7690bd4052',2,1,'engine.started','2026-12-30T02:11:15.029158+00:00','dec1c6801edfcfbfa17010dbaea6f6c18f21dcccec28c0b4e686f2ab4b284326','{}','3f0880606ef029b904417d950f318e1214b7a0c8255775cad417fa2462ede5a0');
INSERT INTO "events" VALUES(4,1,'job/7690bd4052',3,1,'engine.confined','2026-12-30T02:11:15.092453+00:00','3f0880606ef029b904417d950f318e1214b7a0c8255775cad417fa2462ede5a0','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','58631e054d4fd090d6f13c6df721d982a039131a095c4b4df95437f41c830e61');
INSERT INTO "events" VALUES(5,1,'job/7690bd4052',4,1,'question.answered','2026-12-30T02:11:15.103987+00:00','58631e054d4fd090d6f13c6df721d982a039131a095c4b4df95437f41c830e61','{"kind":"contract","subject":"19756f7b6150b1f93467d90e6fc8800257bf639e83ab715a52d56ebe0d7fc946","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','57481dc5a6a9d3ee6584f339f20a1447656074915d9634de1c72f8d3481c9515');
INSERT INTO "events" VALUES(6,1,'job/7690bd4052',5,1,'job.began','2026-12-30T02:11:15.108956+00:00','57481dc5a6a9d3ee6584f339f20a1447656074915d9634de1c72f8d3481c9515','{}','5a87e46eeb4993ce8433e146a8cfbb40860ae748b724aea800f4e9a5fcbed888');
INSERT INTO "events" VALUES(7,1,'job/7690bd4052',6,1,'process.started','2026-12-30T02:11:15.112946+00:00','5a87e46eeb4993ce8433e146a8cfbb40860ae748b724aea800f4e9a5fcbed888','{"kind":"baseline","label":"test -e landed"}','535fda54481dcd3f8ea0aa1cc321c4ea2d7f4078824925044089df7079e4ce44');
INSERT INTO "events" VALUES(8,1,'job/7690bd4052',7,1,'check.finished','2026-12-30T02:11:15.153400+00:00','535fda54481dcd3f8ea0aa1cc321c4ea2d7f4078824925044089df7079e4ce44','{"command":"test -e landed","ran":{"exit_code":1,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.036,"printed":0,"stopped":null},"baseline":true}','28ba88f1482bc93a744be7fe240b78b762c13deb7307bf7498b7c160f98ab139');
INSERT INTO "events" VALUES(9,1,'job/7690bd4052',8,1,'step.started','2026-12-30T02:11:15.154270+00:00','28ba88f1482bc93a744be7fe240b78b762c13deb7307bf7498b7c160f98ab139','{"step":0,"attempt":1}','01013e87c0ea172f52a082dd46d8eebcb484958dbdb6e39924a9bd573a2512a2');
INSERT INTO "events" VALUES(10,1,'job/7690bd4052',9,1,'step.finished','2026-12-30T02:11:15.220096+00:00','01013e87c0ea172f52a082dd46d8eebcb484958dbdb6e39924a9bd573a2512a2','{"step":0,"ok":true,"summary":"","effects":{"changes":[{"path":"landed","before":null,"after":{"type":"file","mode":420,"blob":"4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf","size":4}}],"left":[],"moved":[],"raced":[],"spared":[]},"ran":{"exit_code":0,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.028,"printed":0,"stopped":null},"setup_again":false,"answer":false,"reused":false}','cd16dc741aee2776afd027a1dfbc6c10bc3e3dfc650f8abbffb827d3a494dde7');
INSERT INTO "events" VALUES(11,1,'job/7690bd4052',10,1,'process.started','2026-12-30T02:11:15.225492+00:00','cd16dc741aee2776afd027a1dfbc6c10bc3e3dfc650f8abbffb827d3a494dde7','{"kind":"check","label":"test -e landed"}','051339efa9e8ca8c861d09ebfcb11b164fa9b08ba4903bc5333df6056142bb63');
INSERT INTO "events" VALUES(12,1,'job/7690bd4052',11,1,'check.finished','2026-12-30T02:11:15.272123+00:00','051339efa9e8ca8c861d09ebfcb11b164fa9b08ba4903bc5333df6056142bb63','{"command":"test -e landed","ran":{"exit_code":0,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.039,"printed":0,"stopped":null},"baseline":false}','ab349fc028000abdd16287314f61c38068a711c2ff6466cc03bda75f02bd4d65');
INSERT INTO "events" VALUES(13,1,'job/7690bd4052',12,1,'plan.judged','2026-12-30T02:11:15.278801+00:00','ab349fc028000abdd16287314f61c38068a711c2ff6466cc03bda75f02bd4d65','{"plan_hash":"50a594341383368a405f80253d39c144c57f9d53d68e937b877c541f7a33dd69","verdict":"CONFIRMED","evidence":"Every command and check succeeded","verifier":null,"confidence":null,"findings":[]}','7e4985f5df36eb72f314cc076aa9956fbda3fcafbcc94b669ea1d1420805b98f');
INSERT INTO "events" VALUES(14,1,'job/7690bd4052',13,1,'plan.previewed','2026-12-30T02:11:15.283618+00:00','7e4985f5df36eb72f314cc076aa9956fbda3fcafbcc94b669ea1d1420805b98f','{"plan_hash":"50a594341383368a405f80253d39c144c57f9d53d68e937b877c541f7a33dd69","basis":"f2e05e7e14d900928030e214be14ceed245fe142ed8381ab319c0509634ddde9"}','6a216d9bf9fc245d73ff3779db3985fada5cd8afd4442d5c9f984ddb2c297cb0');
INSERT INTO "events" VALUES(15,1,'job/7690bd4052',14,1,'job.waiting','2026-12-30T02:11:15.288965+00:00','6a216d9bf9fc245d73ff3779db3985fada5cd8afd4442d5c9f984ddb2c297cb0','{"kind":"landing","subject":"50a594341383368a405f80253d39c144c57f9d53d68e937b877c541f7a33dd69/0","text":"Land 1 change?","plan_hash":"50a594341383368a405f80253d39c144c57f9d53d68e937b877c541f7a33dd69","changes":[],"model":null,"why":"","danger":null,"planned":[],"position":0,"asker":null,"conflict":false}','4975e84e88037597cabb998b996fe24634d9eff1d20020bdb7892e357984527c');
INSERT INTO "events" VALUES(16,1,'board/eb017224366664b9e14ac1fb245d1fc4',2,0,'board.called','2026-12-30T02:11:15.291932+00:00','2ec44ca7f8b5d5c3ffa4162e16657e11abca39e0c5194852057123c905305ace','{"at":1798596675.2918382,"agent":"job-7690bd4052","facts":[{"fact":"declared","agent":{"name":"job-7690bd4052","objective":"echo job > landed","workspace":"/tmp/pact-sample/project (the stage of 7690bd4052)","revision":null,"changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["a08cf05b2291634a","ad4dcf899c48",null]}','26d1d3bde6f645c10764b059c2b4234fa7d7f8ba254202aaecd87b7327fc3ea8');
INSERT INTO "events" VALUES(17,1,'job/1df4ef7682',1,0,'job.created','2026-12-30T02:11:15.698547+00:00','','{"kind":"contract","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"echo job > branched","steps":[{"title":"echo job > branched","text":"run: `echo job > branched`","command":"echo job > branched","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":["/tmp/pact-sample/contract.md: there are no criteria, so no check can show that the work is done. Add a \"Done when\" section."]},"contract_hash":"44b3312335baac50637559a5b3b5f511d67ff9917c19d8f3a597e4e188b91d79","contract_path":"../contract.md","models":{"planner":"openai:planner"},"budget":"2","yes":true,"review":true,"branch":"side","revision":"8b827a89de138d1e2ae0a6324396f66e55a48daf","origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','24d445f4a604eabcebe4e66bbc75af52b8cc2f49974b368db4f3b496123dd9fb');
INSERT INTO "events" VALUES(18,1,'board/eb017224366664b9e14ac1fb245d1fc4',3,0,'board.called','2026-12-30T02:11:15.714528+00:00','26d1d3bde6f645c10764b059c2b4234fa7d7f8ba254202aaecd87b7327fc3ea8','{"at":1798596675.7144134,"agent":"job-1df4ef7682","facts":[{"fact":"declared","agent":{"name":"job-1df4ef7682","objective":"echo job > branched","workspace":"/tmp/pact-sample/project (the stage of 1df4ef7682)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["f8112a7d7465bcd1","e410dec21e4f",null]}','1a158eaeeb5cd1632a4a938b859791da189791a387ce6531e67cf8055279c35b');
INSERT INTO "events" VALUES(19,1,'job/1df4ef7682',2,1,'engine.started','2026-12-30T02:11:15.721059+00:00','24d445f4a604eabcebe4e66bbc75af52b8cc2f49974b368db4f3b496123dd9fb','{}','7f2b4a9d1bc8934847ac6eaee9b591919f7602d404d978d37195a2e22b365a55');
INSERT INTO "events" VALUES(20,1,'job/1df4ef7682',3,1,'engine.confined','2026-12-30T02:11:15.879935+00:00','7f2b4a9d1bc8934847ac6eaee9b591919f7602d404d978d37195a2e22b365a55','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','6ee406e94b26a9bffe869b7945d05dd93e7d23c1000c163cad98adc57993c913');
INSERT INTO "events" VALUES(21,1,'job/1df4ef7682',4,1,'question.answered','2026-12-30T02:11:15.890276+00:00','6ee406e94b26a9bffe869b7945d05dd93e7d23c1000c163cad98adc57993c913','{"kind":"contract","subject":"44b3312335baac50637559a5b3b5f511d67ff9917c19d8f3a597e4e188b91d79","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','e4679f79890fe3fb924a4f3073b909379bdd5bda0a2447564133d1073c977f60');
INSERT INTO "events" VALUES(22,1,'job/1df4ef7682',5,1,'job.began','2026-12-30T02:11:15.894776+00:00','e4679f79890fe3fb924a4f3073b909379bdd5bda0a2447564133d1073c977f60','{}','91767eccad9a83afd425e12f247ebcb6422d678e2f056d1d85045453c91754ec');
INSERT INTO "events" VALUES(23,1,'job/1df4ef7682',6,1,'step.started','2026-12-30T02:11:15.896344+00:00','91767eccad9a83afd425e12f247ebcb6422d678e2f056d1d85045453c91754ec','{"step":0,"attempt":1}','75578fe729bab9993363e1e733d2de70d2b980131aca24b096d41210af748ed4');
INSERT INTO "events" VALUES(24,1,'job/1df4ef7682',7,1,'step.finished','2026-12-30T02:11:15.965860+00:00','75578fe729bab9993363e1e733d2de70d2b980131aca24b096d41210af748ed4','{"step":0,"ok":true,"summary":"","effects":{"changes":[{"path":"branched","before":null,"after":{"type":"file","mode":420,"blob":"4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf","size":4}}],"left":[],"moved":[],"raced":[],"spared":[]},"ran":{"exit_code":0,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.041,"printed":0,"stopped":null},"setup_again":false,"answer":false,"reused":false}','b617a6ea18626c4563af6763d00c9337e61b2aa3c40e68a35e85fa2e857c8105');
INSERT INTO "events" VALUES(25,1,'job/1df4ef7682',8,1,'plan.judged','2026-12-30T02:11:15.972280+00:00','b617a6ea18626c4563af6763d00c9337e61b2aa3c40e68a35e85fa2e857c8105','{"plan_hash":"3e02adbc1c6fc624ef486785fc8bca5342d160248be469b1128ea5556626d42a","verdict":"CONFIRMED","evidence":"Every command succeeded","verifier":null,"confidence":null,"findings":[]}','3365d6e31faae42bb5954d3f75194bfd7f5648fb332f1049c318b028577020ca');
INSERT INTO "events" VALUES(26,1,'job/1df4ef7682',9,1,'plan.previewed','2026-12-30T02:11:15.977532+00:00','3365d6e31faae42bb5954d3f75194bfd7f5648fb332f1049c318b028577020ca','{"plan_hash":"3e02adbc1c6fc624ef486785fc8bca5342d160248be469b1128ea5556626d42a","basis":"e008d66c197ca044b52cb88eb81c94121538127ec8eacf74b151064b2519a7c5"}','50f2ac1fe0b8743c190f84f276e53e160123698ac3cbb6e786cde182e53e9910');
INSERT INTO "events" VALUES(27,1,'job/1df4ef7682',10,1,'job.waiting','2026-12-30T02:11:15.982403+00:00','50f2ac1fe0b8743c190f84f276e53e160123698ac3cbb6e786cde182e53e9910','{"kind":"landing","subject":"3e02adbc1c6fc624ef486785fc8bca5342d160248be469b1128ea5556626d42a/0","text":"Land 1 change?","plan_hash":"3e02adbc1c6fc624ef486785fc8bca5342d160248be469b1128ea5556626d42a","changes":[],"model":null,"why":"","danger":null,"planned":[],"position":0,"asker":null,"conflict":false}','1addab9a3c365113f91ad2d66c159a929d1b0ef2d7aad40375f1478772e764de');
INSERT INTO "events" VALUES(28,1,'board/eb017224366664b9e14ac1fb245d1fc4',4,0,'board.called','2026-12-30T02:11:15.983775+00:00','1a158eaeeb5cd1632a4a938b859791da189791a387ce6531e67cf8055279c35b','{"at":1798596675.9837117,"agent":"job-1df4ef7682","facts":[{"fact":"declared","agent":{"name":"job-1df4ef7682","objective":"echo job > branched","workspace":"/tmp/pact-sample/project (the stage of 1df4ef7682)","revision":null,"changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["b87330ea69120c8f","ad4dcf899c48",null]}','b7a5f875c13765a48e2f6aa74f3051def4b11e20b9caf21c8d9aef31ed6c461d');
INSERT INTO "events" VALUES(29,1,'job/08b9d5e4e1',1,0,'job.created','2026-12-30T02:11:16.290224+00:00','','{"kind":"contract","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"contract","steps":[{"title":"mkdir out; echo built > out/x; echo one > resumed","text":"run: `mkdir out; echo built > out/x; echo one > resumed`","command":"mkdir out; echo built > out/x; echo one > resumed","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false},{"title":"cat out/x >> resumed","text":"run: `cat out/x >> resumed`","command":"cat out/x >> resumed","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":["/tmp/pact-sample/contract.md: there are no criteria, so no check can show that the work is done. Add a \"Done when\" section."]},"contract_hash":"c57ef51e04c5a0c7c789814caabeeea9ce12fedac886293c5cb33f329606d051","contract_path":"../contract.md","models":{"planner":"openai:planner"},"budget":"2","yes":true,"review":false,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','f12a1bb59722678c95a5f85447f5e7ae536aab12005a99a2eb010027a1375b8d');
INSERT INTO "events" VALUES(30,1,'board/eb017224366664b9e14ac1fb245d1fc4',5,0,'board.called','2026-12-30T02:11:16.316067+00:00','b7a5f875c13765a48e2f6aa74f3051def4b11e20b9caf21c8d9aef31ed6c461d','{"at":1798596676.3159184,"agent":"job-08b9d5e4e1","facts":[{"fact":"declared","agent":{"name":"job-08b9d5e4e1","objective":"contract","workspace":"/tmp/pact-sample/project (the stage of 08b9d5e4e1)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["53b5d12456c7f6d0","940995162edc",null]}','710af1e5f474e198800c3b91ab40e1fd0a64eb9bd203f04ec37c12479fad1c64');
INSERT INTO "events" VALUES(31,1,'job/08b9d5e4e1',2,1,'engine.started','2026-12-30T02:11:16.322569+00:00','f12a1bb59722678c95a5f85447f5e7ae536aab12005a99a2eb010027a1375b8d','{}','c723a7673d05506f87b859a37a9b175929f27f56c5726fa7cd66e07854be3299');
INSERT INTO "events" VALUES(32,1,'job/08b9d5e4e1',3,1,'engine.confined','2026-12-30T02:11:16.430114+00:00','c723a7673d05506f87b859a37a9b175929f27f56c5726fa7cd66e07854be3299','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','201a977a2b3d02a0562617473eccf20ca5a1537d23d61412d4775f5beb8c92d9');
INSERT INTO "events" VALUES(33,1,'job/08b9d5e4e1',4,1,'question.answered','2026-12-30T02:11:16.442034+00:00','201a977a2b3d02a0562617473eccf20ca5a1537d23d61412d4775f5beb8c92d9','{"kind":"contract","subject":"c57ef51e04c5a0c7c789814caabeeea9ce12fedac886293c5cb33f329606d051","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','84b0b0e5ada82c71fe6a585130a3950d492fceded87d1b0fc50f6d12e5980687');
INSERT INTO "events" VALUES(34,1,'job/08b9d5e4e1',5,1,'job.began','2026-12-30T02:11:16.445901+00:00','84b0b0e5ada82c71fe6a585130a3950d492fceded87d1b0fc50f6d12e5980687','{}','00547d692dcb39312410ea48c166923a6f0b01b3c0fb8bad41a427bc102077b3');
INSERT INTO "events" VALUES(35,1,'job/08b9d5e4e1',6,1,'step.started','2026-12-30T02:11:16.448465+00:00','00547d692dcb39312410ea48c166923a6f0b01b3c0fb8bad41a427bc102077b3','{"step":0,"attempt":1}','994be686d9280256047c419c050402970c04214e53913ac2a1b2c881eaf54d96');
INSERT INTO "events" VALUES(36,1,'job/08b9d5e4e1',7,1,'step.finished','2026-12-30T02:11:16.549750+00:00','994be686d9280256047c419c050402970c04214e53913ac2a1b2c881eaf54d96','{"step":0,"ok":true,"summary":"","effects":{"changes":[{"path":"resumed","before":null,"after":{"type":"file","mode":420,"blob":"2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806","size":4}}],"left":["out/"],"moved":[],"raced":[],"spared":[]},"ran":{"exit_code":0,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.069,"printed":0,"stopped":null},"setup_again":false,"answer":false,"reused":false}','046fa86f6586d9c5859d5cf0b1ca3d26ac087037756269ed801eea09aad96ed0');
INSERT INTO "events" VALUES(37,1,'job/08b9d5e4e1',8,1,'step.started','2026-12-30T02:11:16.549750+00:00','046fa86f6586d9c5859d5cf0b1ca3d26ac087037756269ed801eea09aad96ed0','{"step":1,"attempt":1}','26d74f24360f4816621c167c3cb39539561fdfe6aeae53f7752d260337ab7b69');
INSERT INTO "events" VALUES(38,1,'job/883d0b32a5',1,0,'job.created','2026-12-30T02:11:16.884988+00:00','','{"kind":"contract","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"echo job >> merged","steps":[{"title":"echo job >> merged","text":"run: `echo job >> merged`","command":"echo job >> merged","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":["/tmp/pact-sample/contract.md: there are no criteria, so no check can show that the work is done. Add a \"Done when\" section."]},"contract_hash":"c049cada56193210d4532aaf76c7f2748d0dbf770bfe56dc1e86b5deb56b5756","contract_path":"../contract.md","models":{"planner":"openai:planner"},"budget":"2","yes":true,"review":true,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','56d41687318a4c900c891707b2790496cac61d564c16baa42d075b90babb7b44');
INSERT INTO "events" VALUES(39,1,'board/eb017224366664b9e14ac1fb245d1fc4',6,0,'board.called','2026-12-30T02:11:16.910419+00:00','710af1e5f474e198800c3b91ab40e1fd0a64eb9bd203f04ec37c12479fad1c64','{"at":1798596676.9102197,"agent":"job-883d0b32a5","facts":[{"fact":"declared","agent":{"name":"job-883d0b32a5","objective":"echo job >> merged","workspace":"/tmp/pact-sample/project (the stage of 883d0b32a5)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["5a8408f8be27194c","1d52b389d3e4",null]}','fe71774e66b24f531e9baf9b04443dec2d5f9796d6d92399dea7919db6490ffc');
INSERT INTO "events" VALUES(40,1,'job/883d0b32a5',2,1,'engine.started','2026-12-30T02:11:16.912490+00:00','56d41687318a4c900c891707b2790496cac61d564c16baa42d075b90babb7b44','{}','30f123cc9c1ad74765dd45e0e3d0e52b22cadf03bd8966916387e5ffc481630f');
INSERT INTO "events" VALUES(41,1,'job/883d0b32a5',3,1,'engine.confined','2026-12-30T02:11:17.017514+00:00','30f123cc9c1ad74765dd45e0e3d0e52b22cadf03bd8966916387e5ffc481630f','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','131107bae7a2290e29173dc51360d6eb53c09c493f62f142f7a48c00ed4c18e8');
INSERT INTO "events" VALUES(42,1,'job/883d0b32a5',4,1,'question.answered','2026-12-30T02:11:17.023500+00:00','131107bae7a2290e29173dc51360d6eb53c09c493f62f142f7a48c00ed4c18e8','{"kind":"contract","subject":"c049cada56193210d4532aaf76c7f2748d0dbf770bfe56dc1e86b5deb56b5756","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','4bda931cc320ea8d244ebdb8174693c70741c37ad1d105daf1baf272cf293b8c');
INSERT INTO "events" VALUES(43,1,'job/883d0b32a5',5,1,'job.began','2026-12-30T02:11:17.032983+00:00','4bda931cc320ea8d244ebdb8174693c70741c37ad1d105daf1baf272cf293b8c','{}','469c33e6c2a2ac0587c414ca464bd48353d5182393c2dc4362f248ec58b1f58d');
INSERT INTO "events" VALUES(44,1,'job/883d0b32a5',6,1,'step.started','2026-12-30T02:11:17.037155+00:00','469c33e6c2a2ac0587c414ca464bd48353d5182393c2dc4362f248ec58b1f58d','{"step":0,"attempt":1}','2843b8f60cd26565b9127545618b1ab6e0f2d1f06d18f2fb3a578437016b44ae');
INSERT INTO "events" VALUES(45,1,'job/883d0b32a5',7,1,'step.finished','2026-12-30T02:11:17.140333+00:00','2843b8f60cd26565b9127545618b1ab6e0f2d1f06d18f2fb3a578437016b44ae','{"step":0,"ok":true,"summary":"","effects":{"changes":[{"path":"merged","before":{"type":"file","mode":420,"blob":"a328ec5f9c28d95bf62c6d4376a2fef757d00f158bc7b1d2776ec200d5429ead","size":231},"after":{"type":"file","mode":420,"blob":"a203576b3de93d6469b85147d96b8b60ef45d97dbd402352b4fc54ae6766cc0a","size":235}}],"left":[],"moved":[],"raced":[],"spared":[]},"ran":{"exit_code":0,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.072,"printed":0,"stopped":null},"setup_again":false,"answer":false,"reused":false}','fcd147415fa0ba94c869a5b2de812004246d5e49737e5364c5f1505366acaaf0');
INSERT INTO "events" VALUES(46,1,'job/883d0b32a5',8,1,'plan.judged','2026-12-30T02:11:17.146063+00:00','fcd147415fa0ba94c869a5b2de812004246d5e49737e5364c5f1505366acaaf0','{"plan_hash":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","verdict":"CONFIRMED","evidence":"Every command succeeded","verifier":null,"confidence":null,"findings":[]}','79c7d30701f52d7c96a9cf5d2c79ddb2d650846aa9d570af8910ba32d58f2402');
INSERT INTO "events" VALUES(47,1,'board/eb017224366664b9e14ac1fb245d1fc4',7,0,'board.called','2026-12-30T02:11:17.326431+00:00','fe71774e66b24f531e9baf9b04443dec2d5f9796d6d92399dea7919db6490ffc','{"at":1798596677.3259819,"agent":"job-883d0b32a5","facts":[{"fact":"observed","agent":"job-883d0b32a5","revision":"64548099563465cd6e36b09a3a7e70daea286140","blob":"ad12a770f76bbee7ba62c22943e2f0ef7c7965b7f928a4612df01541af53e56e"}],"request":["615f2aa21b366bca","dd69f2ad14c6",null]}','5326d18dcd4c788eb5ac257ad920a74df7bb33efe9672969b01d3b80fa42644b');
INSERT INTO "events" VALUES(48,1,'job/883d0b32a5',9,1,'plan.previewed','2026-12-30T02:11:17.330600+00:00','79c7d30701f52d7c96a9cf5d2c79ddb2d650846aa9d570af8910ba32d58f2402','{"plan_hash":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","basis":"d236c4476d59dfc91fdda502b3a9f386d3876b225cfff592d6428a531a4d2c5a"}','ae14ec69b5cd571bb7e737861f94be456a512c7463890b1f8ff0fadf554bf5ca');
INSERT INTO "events" VALUES(49,1,'job/883d0b32a5',10,1,'job.waiting','2026-12-30T02:11:17.334812+00:00','ae14ec69b5cd571bb7e737861f94be456a512c7463890b1f8ff0fadf554bf5ca','{"kind":"landing","subject":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913/0","text":"Land 1 change?","plan_hash":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","changes":[],"model":null,"why":"","danger":null,"planned":[],"position":0,"asker":null,"conflict":false}','1756adbbd28d0a38aa945367a018e46061a673479264f2e983713e4cdfc219ee');
INSERT INTO "events" VALUES(50,1,'board/eb017224366664b9e14ac1fb245d1fc4',8,0,'board.called','2026-12-30T02:11:17.338132+00:00','5326d18dcd4c788eb5ac257ad920a74df7bb33efe9672969b01d3b80fa42644b','{"at":1798596677.338045,"agent":"job-883d0b32a5","facts":[{"fact":"declared","agent":{"name":"job-883d0b32a5","objective":"echo job >> merged","workspace":"/tmp/pact-sample/project (the stage of 883d0b32a5)","revision":"64548099563465cd6e36b09a3a7e70daea286140","changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["b3ae9b21abe41007","ad4dcf899c48",null]}','17c2eae0d6d3ce3ab9a35549471a68647461ac748fb3df997b88846d86c0455a');
INSERT INTO "events" VALUES(51,1,'job/883d0b32a5',11,1,'question.answered','2026-12-30T02:11:17.571505+00:00','1756adbbd28d0a38aa945367a018e46061a673479264f2e983713e4cdfc219ee','{"kind":"landing","subject":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913/0","approved":true,"by":"ada","text":"","rest":false,"assume_done":false,"keep":null}','104f1543cf3c03ee8e601eaaaf219a33856e974f1f0f3af7555d46d290fbb5c5');
INSERT INTO "events" VALUES(52,1,'board/eb017224366664b9e14ac1fb245d1fc4',9,0,'board.called','2026-12-30T02:11:17.616191+00:00','17c2eae0d6d3ce3ab9a35549471a68647461ac748fb3df997b88846d86c0455a','{"at":1798596677.6159585,"agent":"job-883d0b32a5","facts":[{"fact":"declared","agent":{"name":"job-883d0b32a5","objective":"echo job >> merged","workspace":"/tmp/pact-sample/project (the stage of 883d0b32a5)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["22c7b207de37e38b","1d52b389d3e4",null]}','9c20a39eac916a4d11aea0b5f554ef6cd3d4b90f460686549cf96b08a9872d79');
INSERT INTO "events" VALUES(53,1,'job/883d0b32a5',12,2,'engine.started','2026-12-30T02:11:17.618469+00:00','104f1543cf3c03ee8e601eaaaf219a33856e974f1f0f3af7555d46d290fbb5c5','{}','18b943c4f3b678ee1bc96cacf81b68d2fdefc015e54f84d5e605d952b6c22149');
INSERT INTO "events" VALUES(54,1,'board/eb017224366664b9e14ac1fb245d1fc4',10,0,'board.called','2026-12-30T02:11:17.740370+00:00','9c20a39eac916a4d11aea0b5f554ef6cd3d4b90f460686549cf96b08a9872d79','{"at":1798596677.7400737,"agent":"job-883d0b32a5","facts":[{"fact":"observed","agent":"job-883d0b32a5","revision":"83755136139e87c06086c2fea4404c9b358a0fca","blob":"ec48877faccbfdcfcb13f710f979c0aa7687cd1d2a7c20122de059e985f8a209"}],"request":["4823202d26a7f2c0","89e40f056e98",null]}','942b59d87c596010766681eae673612ebde22ffc0a0cd51c79555bb4a9701347');
INSERT INTO "events" VALUES(55,1,'blobs',1,0,'blobs.deleted','2026-12-30T02:11:17.740556+00:00','','{"hashes":["ad12a770f76bbee7ba62c22943e2f0ef7c7965b7f928a4612df01541af53e56e"],"reason":"a newer footprint"}','b4c61ce1c0ffda750003f4b5c035406bf1212915faa072eaeb676d17a6f60fd3');
INSERT INTO "events" VALUES(56,1,'job/883d0b32a5',13,2,'plan.stale','2026-12-30T02:11:17.748123+00:00','18b943c4f3b678ee1bc96cacf81b68d2fdefc015e54f84d5e605d952b6c22149','{"changed":["merged"]}','8fe7024e4d1413321452d89af0734ab59660f3415f5c8a3a68fd9a55e8304356');
INSERT INTO "events" VALUES(57,1,'job/883d0b32a5',14,2,'job.waiting','2026-12-30T02:11:17.750031+00:00','8fe7024e4d1413321452d89af0734ab59660f3415f5c8a3a68fd9a55e8304356','{"kind":"stale","subject":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","text":"merged changed since the job began, so nothing was overwritten. Merge, and check again?","plan_hash":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","changes":[],"model":null,"why":"","danger":null,"planned":[],"position":0,"asker":null,"conflict":false}','d3c2148b8da6254a86ab87bc88f032424beb6c444a439e543fb9835f0a282311');
INSERT INTO "events" VALUES(58,1,'board/eb017224366664b9e14ac1fb245d1fc4',11,0,'board.called','2026-12-30T02:11:17.753280+00:00','942b59d87c596010766681eae673612ebde22ffc0a0cd51c79555bb4a9701347','{"at":1798596677.7532127,"agent":"job-883d0b32a5","facts":[{"fact":"declared","agent":{"name":"job-883d0b32a5","objective":"echo job >> merged","workspace":"/tmp/pact-sample/project (the stage of 883d0b32a5)","revision":"83755136139e87c06086c2fea4404c9b358a0fca","changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["99c7a5a437729df6","ad4dcf899c48",null]}','c35ead421c95a6444f51c57c0b8f0847193eda24604dfe156e9f3580152729fa');
INSERT INTO "events" VALUES(59,1,'job/883d0b32a5',15,2,'question.answered','2026-12-30T02:11:17.942441+00:00','d3c2148b8da6254a86ab87bc88f032424beb6c444a439e543fb9835f0a282311','{"kind":"stale","subject":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","approved":true,"by":"ada","text":"","rest":false,"assume_done":false,"keep":null}','90940bc63c935c44b298a1776186d16076ca8bf7794651438a8fd05c134a771e');
INSERT INTO "events" VALUES(60,1,'board/eb017224366664b9e14ac1fb245d1fc4',12,0,'board.called','2026-12-30T02:11:17.979093+00:00','c35ead421c95a6444f51c57c0b8f0847193eda24604dfe156e9f3580152729fa','{"at":1798596677.9788828,"agent":"job-883d0b32a5","facts":[{"fact":"declared","agent":{"name":"job-883d0b32a5","objective":"echo job >> merged","workspace":"/tmp/pact-sample/project (the stage of 883d0b32a5)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["c021b48a0b9c35c0","1d52b389d3e4",null]}','6cb372afa9357e75785d7b811ec0f3109de359bf69ddac276abb44a8272f2704');
INSERT INTO "events" VALUES(61,1,'job/883d0b32a5',16,3,'engine.started','2026-12-30T02:11:17.982733+00:00','90940bc63c935c44b298a1776186d16076ca8bf7794651438a8fd05c134a771e','{}','3481ecb4b9a478d37557044f975bf388d97488bccbc085c7b34973e180053a67');
INSERT INTO "events" VALUES(62,1,'board/eb017224366664b9e14ac1fb245d1fc4',13,0,'board.called','2026-12-30T02:11:18.110208+00:00','6cb372afa9357e75785d7b811ec0f3109de359bf69ddac276abb44a8272f2704','{"at":1798596678.1097853,"agent":"job-883d0b32a5","facts":[{"fact":"observed","agent":"job-883d0b32a5","revision":"83755136139e87c06086c2fea4404c9b358a0fca","blob":"ec48877faccbfdcfcb13f710f979c0aa7687cd1d2a7c20122de059e985f8a209"}],"request":["ccc28968d08d40a7","89e40f056e98",null]}','8148fa52615cc1f6bbd19c4b89f6646acb858a97075eafb07950cda153688f47');
INSERT INTO "events" VALUES(63,1,'job/883d0b32a5',17,3,'plan.previewed','2026-12-30T02:11:18.119014+00:00','3481ecb4b9a478d37557044f975bf388d97488bccbc085c7b34973e180053a67','{"plan_hash":"bff108bfcc05aab1804c4cd71c079842c9fb74c81094055ddf5231c83ae2b913","basis":"d236c4476d59dfc91fdda502b3a9f386d3876b225cfff592d6428a531a4d2c5a"}','f87068887c72b619da33e68a946426b81a0b29d2b998e24b08c4f2944a9ccdd2');
INSERT INTO "events" VALUES(64,1,'job/883d0b32a5',18,3,'plan.stale','2026-12-30T02:11:18.125137+00:00','f87068887c72b619da33e68a946426b81a0b29d2b998e24b08c4f2944a9ccdd2','{"changed":["merged"]}','dbc402f9f39187bacbc016d594289c5a846b9f137eae1387ce7ac66a84a09da9');
INSERT INTO "events" VALUES(65,1,'job/883d0b32a5',19,3,'plan.merged','2026-12-30T02:11:18.205949+00:00','dbc402f9f39187bacbc016d594289c5a846b9f137eae1387ce7ac66a84a09da9','{"paths":["merged"],"effects":{"changes":[{"path":"merged","before":{"type":"file","mode":420,"blob":"4b4a14f095814e8a7d00486515b707a4a48c738233b66cd0a243578d3ea4c642","size":224},"after":{"type":"file","mode":420,"blob":"9facf0846d591e0cd69e06d2b41f72544de997ae70fe7ffc6f7658238d9d2836","size":228}}],"left":[],"moved":[],"raced":[],"spared":[]}}','b5156080fa7beb6ba3880f1d2da45c15972ff37b88fff96c8eb72bf26462ae48');
INSERT INTO "events" VALUES(66,1,'job/883d0b32a5',20,3,'plan.judged','2026-12-30T02:11:18.213763+00:00','b5156080fa7beb6ba3880f1d2da45c15972ff37b88fff96c8eb72bf26462ae48','{"plan_hash":"9ada28fd85878d573e02ddbf87ad63a40cbdaf17bb95043e3202d5e528bff540","verdict":"CONFIRMED","evidence":"Every command succeeded","verifier":null,"confidence":null,"findings":[]}','8a46231ac2edd2b8edfb0bf0f481bcdd5af0f7e58830b825313753a0133c7703');
INSERT INTO "events" VALUES(67,1,'board/eb017224366664b9e14ac1fb245d1fc4',14,0,'board.called','2026-12-30T02:11:18.297683+00:00','8148fa52615cc1f6bbd19c4b89f6646acb858a97075eafb07950cda153688f47','{"at":1798596678.2973619,"agent":"job-883d0b32a5","facts":[{"fact":"observed","agent":"job-883d0b32a5","revision":"039526ba92ae64b287d434a05d99002680da9dfe","blob":"ae73e77aafeac61a9a82b26534edd076914a20ff646ce16b6e5ea7376e9e89f5"}],"request":["60ff023afded218b","591a04d387a8",null]}','e0f0af5f1dd5776071e2add1377579211504fc12baabee1bed690f005b7328ef');
INSERT INTO "events" VALUES(68,1,'blobs',2,0,'blobs.deleted','2026-12-30T02:11:18.297952+00:00','b4c61ce1c0ffda750003f4b5c035406bf1212915faa072eaeb676d17a6f60fd3','{"hashes":["ec48877faccbfdcfcb13f710f979c0aa7687cd1d2a7c20122de059e985f8a209"],"reason":"a newer footprint"}','226fbd49590d470b522f88a5f3187076ff78301dceb502c1e0af05e8f85cf955');
INSERT INTO "events" VALUES(69,1,'job/883d0b32a5',21,3,'plan.previewed','2026-12-30T02:11:18.310736+00:00','8a46231ac2edd2b8edfb0bf0f481bcdd5af0f7e58830b825313753a0133c7703','{"plan_hash":"9ada28fd85878d573e02ddbf87ad63a40cbdaf17bb95043e3202d5e528bff540","basis":"825930b5093ebf9736091f11d3d794c7646aca1881c90c0eae7ad1ca1f8771a7"}','90274d98a07016795180df963c53e94586c0b48b67895371f7c4c66c6d4973bb');
INSERT INTO "events" VALUES(70,1,'job/883d0b32a5',22,3,'job.waiting','2026-12-30T02:11:18.313428+00:00','90274d98a07016795180df963c53e94586c0b48b67895371f7c4c66c6d4973bb','{"kind":"landing","subject":"9ada28fd85878d573e02ddbf87ad63a40cbdaf17bb95043e3202d5e528bff540/1","text":"It is now merged with your changes. Land 1 change?","plan_hash":"9ada28fd85878d573e02ddbf87ad63a40cbdaf17bb95043e3202d5e528bff540","changes":[],"model":null,"why":"","danger":null,"planned":[],"position":0,"asker":null,"conflict":false}','265b6f5428b4804b3acf26fb37b56c0ba6e4766463450ebe2f88ae2dfcefdd2c');
INSERT INTO "events" VALUES(71,1,'board/eb017224366664b9e14ac1fb245d1fc4',15,0,'board.called','2026-12-30T02:11:18.317370+00:00','e0f0af5f1dd5776071e2add1377579211504fc12baabee1bed690f005b7328ef','{"at":1798596678.317285,"agent":"job-883d0b32a5","facts":[{"fact":"declared","agent":{"name":"job-883d0b32a5","objective":"echo job >> merged","workspace":"/tmp/pact-sample/project (the stage of 883d0b32a5)","revision":"039526ba92ae64b287d434a05d99002680da9dfe","changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["61df63c336994790","ad4dcf899c48",null]}','e657ab74904b5b1005d0ee0a193dc0869dd5ebc20c81f53c2edb8e1e4a5e8571');
INSERT INTO "events" VALUES(72,1,'job/9d2b8dc3ed',1,0,'job.created','2026-12-30T02:11:18.587334+00:00','','{"kind":"contract","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"echo job >> raced; echo ''CUE''; sleep 1","steps":[{"title":"echo job >> raced; echo ''CUE''; sleep 1","text":"run: `echo job >> raced; echo ''CUE''; sleep 1`","command":"echo job >> raced; echo ''CUE''; sleep 1","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":["/tmp/pact-sample/contract.md: there are no criteria, so no check can show that the work is done. Add a \"Done when\" section."]},"contract_hash":"d9588e12c41355cd6f41bb0448d93831a41d149e193c626301a72f1ff103cef2","contract_path":"../contract.md","models":{"planner":"openai:planner"},"budget":"2","yes":true,"review":false,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','3056b055249683e0e5f0cfe51ffde0f70f0af28c3fd8f910d924b99a996191d7');
INSERT INTO "events" VALUES(73,1,'board/eb017224366664b9e14ac1fb245d1fc4',16,0,'board.called','2026-12-30T02:11:18.597581+00:00','e657ab74904b5b1005d0ee0a193dc0869dd5ebc20c81f53c2edb8e1e4a5e8571','{"at":1798596678.5972886,"agent":"job-9d2b8dc3ed","facts":[{"fact":"declared","agent":{"name":"job-9d2b8dc3ed","objective":"echo job >> raced; echo ''CUE''; sleep 1","workspace":"/tmp/pact-sample/project (the stage of 9d2b8dc3ed)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["c592ca1a899b1ac6","d40d8da6dbab",null]}','159c012bc3164f972c566d651372f03a0a6663dff1300a11c7b3c0617763a5b3');
INSERT INTO "events" VALUES(74,1,'job/9d2b8dc3ed',2,1,'engine.started','2026-12-30T02:11:18.600585+00:00','3056b055249683e0e5f0cfe51ffde0f70f0af28c3fd8f910d924b99a996191d7','{}','323c4378e5843190a56936c46d89ac1b588f58342d33b1ff972e3a3ab8eac9a7');
INSERT INTO "events" VALUES(75,1,'job/9d2b8dc3ed',3,1,'engine.confined','2026-12-30T02:11:18.654111+00:00','323c4378e5843190a56936c46d89ac1b588f58342d33b1ff972e3a3ab8eac9a7','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','c8ff6a1b704c7d71be487b35e1078d0bf144d3cae607fad0c59d311e4e89215d');
INSERT INTO "events" VALUES(76,1,'job/9d2b8dc3ed',4,1,'question.answered','2026-12-30T02:11:18.661580+00:00','c8ff6a1b704c7d71be487b35e1078d0bf144d3cae607fad0c59d311e4e89215d','{"kind":"contract","subject":"d9588e12c41355cd6f41bb0448d93831a41d149e193c626301a72f1ff103cef2","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','81328976380dfd62b4611fddeea99220a8d12dbc409cf9a5f6fd36d962bba9f9');
INSERT INTO "events" VALUES(77,1,'job/9d2b8dc3ed',5,1,'job.began','2026-12-30T02:11:18.665418+00:00','81328976380dfd62b4611fddeea99220a8d12dbc409cf9a5f6fd36d962bba9f9','{}','db071bd6faf6128a49031326874e7f1bab3c10f2f31e81f4327a6cc965903744');
INSERT INTO "events" VALUES(78,1,'job/9d2b8dc3ed',6,1,'step.started','2026-12-30T02:11:18.669211+00:00','db071bd6faf6128a49031326874e7f1bab3c10f2f31e81f4327a6cc965903744','{"step":0,"attempt":1}','cfe7af91f4e35f45ab7cfb882dfe1a892a4e990b29ae06c21bcc6d4892c70362');
INSERT INTO "events" VALUES(79,1,'job/9d2b8dc3ed',7,1,'step.finished','2026-12-30T02:11:19.730045+00:00','cfe7af91f4e35f45ab7cfb882dfe1a892a4e990b29ae06c21bcc6d4892c70362','{"step":0,"ok":true,"summary":"","effects":{"changes":[{"path":"raced","before":{"type":"file","mode":420,"blob":"78ffd0ad912a73c86130685e1e1d08fdcd8866d5912d45950ca33f29d648d5a1","size":231},"after":{"type":"file","mode":420,"blob":"a203576b3de93d6469b85147d96b8b60ef45d97dbd402352b4fc54ae6766cc0a","size":235}}],"left":[],"moved":["raced"],"raced":["raced"],"spared":[]},"ran":{"exit_code":0,"output":{"blob":"4119679637c83ecbd1abf4c7bb8060cb22ef52c56dab954c534cba4c23eab75d"},"seconds":1.035,"printed":4,"stopped":null},"setup_again":false,"answer":false,"reused":false}','553570b839812e885ca023fc8bd1ba33de946996d402ffd128e4cad79f1f147a');
INSERT INTO "events" VALUES(80,1,'job/9d2b8dc3ed',8,1,'plan.judged','2026-12-30T02:11:19.732679+00:00','553570b839812e885ca023fc8bd1ba33de946996d402ffd128e4cad79f1f147a','{"plan_hash":"988721afe1d84d2b80b21fe2887ab71fbe6c7458b301b3a7e642401beb5f4402","verdict":"CONFIRMED","evidence":"Every command succeeded","verifier":null,"confidence":null,"findings":[]}','e65eb36d523ef8ce30778493b4fa414625de0a53fd5d71f422382600357af016');
INSERT INTO "events" VALUES(81,1,'board/eb017224366664b9e14ac1fb245d1fc4',17,0,'board.called','2026-12-30T02:11:19.839990+00:00','159c012bc3164f972c566d651372f03a0a6663dff1300a11c7b3c0617763a5b3','{"at":1798596679.8394976,"agent":"job-9d2b8dc3ed","facts":[{"fact":"observed","agent":"job-9d2b8dc3ed","revision":"961c551fd092b259ee9693b3237ebed5125c595d","blob":"398434c2f1a8dc449155299435d4352d6444a5295e887382eaf8e58b4fa2a2e2"}],"request":["a04568c377422d4a","f068a2f2c815",null]}','47a42a4052c1f9977505f245ac850a80dc8abf51e74986bbae3d44426d0abf11');
INSERT INTO "events" VALUES(82,1,'job/9d2b8dc3ed',9,1,'plan.previewed','2026-12-30T02:11:19.845324+00:00','e65eb36d523ef8ce30778493b4fa414625de0a53fd5d71f422382600357af016','{"plan_hash":"988721afe1d84d2b80b21fe2887ab71fbe6c7458b301b3a7e642401beb5f4402","basis":"da57d056eed420d2114c441a91ea38d902bab20a26785bd72fd07bd76287b872"}','cae5b3c2f784462c29803e79ac8a9ffaa585db1bdf1075c27822609cf473cc53');
INSERT INTO "events" VALUES(83,1,'job/9d2b8dc3ed',10,1,'plan.stale','2026-12-30T02:11:19.849215+00:00','cae5b3c2f784462c29803e79ac8a9ffaa585db1bdf1075c27822609cf473cc53','{"changed":["raced"]}','57512d82e8185553b41029c4a510e7dc23a594a97ebcad3cc22b363410491ab0');
INSERT INTO "events" VALUES(84,1,'job/9d2b8dc3ed',11,1,'job.waiting','2026-12-30T02:11:19.851064+00:00','57512d82e8185553b41029c4a510e7dc23a594a97ebcad3cc22b363410491ab0','{"kind":"stale","subject":"988721afe1d84d2b80b21fe2887ab71fbe6c7458b301b3a7e642401beb5f4402","text":"raced changed since the job began, so nothing was overwritten. Merge, and check again?","plan_hash":"988721afe1d84d2b80b21fe2887ab71fbe6c7458b301b3a7e642401beb5f4402","changes":[],"model":null,"why":"","danger":null,"planned":[],"position":0,"asker":null,"conflict":false}','ec56f236d437b6cd5f93629896903600c753a519b8b0ff472c788391a81ff896');
INSERT INTO "events" VALUES(85,1,'board/eb017224366664b9e14ac1fb245d1fc4',18,0,'board.called','2026-12-30T02:11:19.853382+00:00','47a42a4052c1f9977505f245ac850a80dc8abf51e74986bbae3d44426d0abf11','{"at":1798596679.8533144,"agent":"job-9d2b8dc3ed","facts":[{"fact":"declared","agent":{"name":"job-9d2b8dc3ed","objective":"echo job >> raced; echo ''CUE''; sleep 1","workspace":"/tmp/pact-sample/project (the stage of 9d2b8dc3ed)","revision":"961c551fd092b259ee9693b3237ebed5125c595d","changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["95cb594eba3bbf4a","ad4dcf899c48",null]}','00fe37c54e2b64d4fb9b60cc1667d365244bcff9ad9b70432278d049d53ff9ab');
INSERT INTO "events" VALUES(86,1,'job/d1ec2e8c9d',1,0,'job.created','2026-12-30T02:11:20.036330+00:00','','{"kind":"task","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"do the whole","steps":[{"title":"do the whole","text":"do the whole","command":null,"criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":[]},"contract_hash":"99478c558d9f071c1e69eba7ba7c60f6cd958e8ef2f1a26b8e7ad7e1c08a3bf1","contract_path":null,"models":{"planner":"openai:planner"},"budget":"2","yes":false,"review":false,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','785a1df8b70ffbae5a87f6133d3b349ca816275e4a267043f831beb760c05bbc');
INSERT INTO "events" VALUES(87,1,'board/eb017224366664b9e14ac1fb245d1fc4',19,0,'board.called','2026-12-30T02:11:20.043920+00:00','00fe37c54e2b64d4fb9b60cc1667d365244bcff9ad9b70432278d049d53ff9ab','{"at":1798596680.0436668,"agent":"job-d1ec2e8c9d","facts":[{"fact":"declared","agent":{"name":"job-d1ec2e8c9d","objective":"do the whole","workspace":"/tmp/pact-sample/project (the stage of d1ec2e8c9d)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["38a04f177d0aa034","3e96b32a9b96",null]}','7e27f982605c74e655d57a0b54feb191f51af9ecede239eb84c015c9edf388f1');
INSERT INTO "events" VALUES(88,1,'job/d1ec2e8c9d',2,1,'engine.started','2026-12-30T02:11:20.046579+00:00','785a1df8b70ffbae5a87f6133d3b349ca816275e4a267043f831beb760c05bbc','{}','4309e09d160149ca0ac9d3bbdb637dbda3b3839d9e33a41d9ac08ac829e113e4');
INSERT INTO "events" VALUES(89,1,'job/d1ec2e8c9d',3,1,'engine.confined','2026-12-30T02:11:20.130013+00:00','4309e09d160149ca0ac9d3bbdb637dbda3b3839d9e33a41d9ac08ac829e113e4','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','c2eb7c680c7db5cd830aba07728b818a64235a42d03834c23b359be358dc3be8');
INSERT INTO "events" VALUES(90,1,'job/d1ec2e8c9d',4,1,'job.began','2026-12-30T02:11:20.160478+00:00','c2eb7c680c7db5cd830aba07728b818a64235a42d03834c23b359be358dc3be8','{}','2379a1a6838bf1e9f6d19054d6b649502bc9593eb922499a149d7054d4907434');
INSERT INTO "events" VALUES(91,1,'job/d1ec2e8c9d',5,1,'step.started','2026-12-30T02:11:20.161655+00:00','2379a1a6838bf1e9f6d19054d6b649502bc9593eb922499a149d7054d4907434','{"step":0,"attempt":1}','3f697103c45d8c1f271add588af91ce04ce67cc2f39171b473d86a80126b2b7a');
INSERT INTO "events" VALUES(92,1,'board/eb017224366664b9e14ac1fb245d1fc4',20,0,'board.called','2026-12-30T02:11:20.274491+00:00','7e27f982605c74e655d57a0b54feb191f51af9ecede239eb84c015c9edf388f1','{"at":1798596680.2742248,"agent":"job-d1ec2e8c9d","facts":[{"fact":"observed","agent":"job-d1ec2e8c9d","revision":"97c9bb2ebe8a010c3f129af11b2d2a3ba662404e","blob":"44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"}],"request":["614bb7db53cd5dda","5213a15a64ee",null]}','08c781edcb00a5d69898e7db40a5565aab5fe88f15e68b8d2382bf55c2c181c7');
INSERT INTO "events" VALUES(93,1,'job/d1ec2e8c9d',6,1,'agent.surveyed','2026-12-30T02:11:20.358138+00:00','3f697103c45d8c1f271add588af91ce04ce67cc2f39171b473d86a80126b2b7a','{"text":{"blob":"5c35897b921b22f86018e73e1abf7d993b26a44c34fc5ad94f640f18bec2d9f1"}}','5a4723381cb801f5106c82ab8c4a50837137f672bc5a5d746b7fda81ed85728f');
INSERT INTO "events" VALUES(94,1,'spend/d1ec2e8c9d',1,0,'call.reserved','2026-12-30T02:11:20.492450+00:00','','{"call":"6ba5a65f2f6cb943","model":"openai:planner","usd":"0.084849","tokens":0,"max_output":16000}','be03afe10760da98666e04f11ad06fc437f2b1e797afc843171b4aa520c36aba');
INSERT INTO "events" VALUES(95,1,'spend/d1ec2e8c9d',2,0,'call.settled','2026-12-30T02:11:20.503175+00:00','be03afe10760da98666e04f11ad06fc437f2b1e797afc843171b4aa520c36aba','{"call":"6ba5a65f2f6cb943","cost_usd":"0.000671","usage":{"input_tokens":606,"output_tokens":13},"reply":{"key":"d1ec2e8c9d/step-1/attempt-1/turn-0","blob":"7be5f962d0f9712ae0dd5d5ef42eaaa71e26391ebd3bb173a738b4838a7b6f4e","incomplete":null}}','94784b097d640ad584e7b399e77c180d603c857f11dc689627f0e628f68b933d');
INSERT INTO "events" VALUES(96,1,'job/d1ec2e8c9d',7,1,'model.replied','2026-12-30T02:11:20.508581+00:00','5a4723381cb801f5106c82ab8c4a50837137f672bc5a5d746b7fda81ed85728f','{"role":"planner","model":"openai:planner","text":{"blob":"7be5f962d0f9712ae0dd5d5ef42eaaa71e26391ebd3bb173a738b4838a7b6f4e"},"input_tokens":606,"output_tokens":13,"cost_usd":"0.000671","incomplete":null,"seconds":0.147}','ec7dd8d2c1e72d99551eda43b28c1f09eb0397cdb0e2c9ee2db053bf03592bf3');
INSERT INTO "events" VALUES(97,1,'job/6c504631f9',1,0,'job.created','2026-12-30T02:11:20.520323+00:00','','{"kind":"task","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"part","steps":[{"title":"part","text":"part","command":null,"criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"\n\nYour task is one part of this work. Others are doing the rest:\ndo the whole","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":[]},"contract_hash":"37a680133bd09342f934afb8dd2c7d9e1b624da5f35e3a38adb103e37c055ed1","contract_path":null,"models":{"planner":"openai:planner"},"budget":"2","yes":false,"review":false,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":"d1ec2e8c9d","inherited":[],"remote":null,"v":1}','0dc6965e43ff09c673dc8659ab779ccd3bf005ecdbf29b3b7e74df162face61b');
INSERT INTO "events" VALUES(98,1,'job/d1ec2e8c9d',8,1,'agent.delegated','2026-12-30T02:11:20.520600+00:00','ec7dd8d2c1e72d99551eda43b28c1f09eb0397cdb0e2c9ee2db053bf03592bf3','{"jobs":["6c504631f9"]}','006573e2341618e2b466140fb7c8e3dee0487166fe060a66738c2d02a16565cc');
INSERT INTO "events" VALUES(99,1,'job/6c504631f9',2,1,'engine.started','2026-12-30T02:11:20.529576+00:00','0dc6965e43ff09c673dc8659ab779ccd3bf005ecdbf29b3b7e74df162face61b','{}','dfb52aa1f66ca38e7d214eb5fc2fe8f36e9d6f20b7f617e83a40dd9db1599852');
INSERT INTO "events" VALUES(100,1,'job/6c504631f9',3,1,'engine.confined','2026-12-30T02:11:20.593926+00:00','dfb52aa1f66ca38e7d214eb5fc2fe8f36e9d6f20b7f617e83a40dd9db1599852','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','ca9ed90ea94ccf2996ec2b37cef5968cfb9d06cafae3f3f83c86607bad2c6cb3');
INSERT INTO "events" VALUES(101,1,'job/6c504631f9',4,1,'job.began','2026-12-30T02:11:20.601596+00:00','ca9ed90ea94ccf2996ec2b37cef5968cfb9d06cafae3f3f83c86607bad2c6cb3','{}','fb1eb4a7d67ee3ee866380bc0511ba5225f71445d86e566ee4c3802272ff846d');
INSERT INTO "events" VALUES(102,1,'job/6c504631f9',5,1,'step.started','2026-12-30T02:11:20.603465+00:00','fb1eb4a7d67ee3ee866380bc0511ba5225f71445d86e566ee4c3802272ff846d','{"step":0,"attempt":1}','9f8783c084a41f6bd4a48b548c241cf1dfbbd57d6cc503ec892be829e74e9ca7');
INSERT INTO "events" VALUES(103,1,'job/6c504631f9',6,1,'agent.surveyed','2026-12-30T02:11:20.687197+00:00','9f8783c084a41f6bd4a48b548c241cf1dfbbd57d6cc503ec892be829e74e9ca7','{"text":{"blob":"5c35897b921b22f86018e73e1abf7d993b26a44c34fc5ad94f640f18bec2d9f1"}}','c19b8a99a445d3778cfc3c1a7423fca123368d150793d3381b83e60a08b9017e');
INSERT INTO "events" VALUES(104,1,'spend/d1ec2e8c9d',3,0,'call.reserved','2026-12-30T02:11:20.691261+00:00','94784b097d640ad584e7b399e77c180d603c857f11dc689627f0e628f68b933d','{"call":"058645eab7e41575","model":"openai:planner","usd":"0.084511","tokens":0,"max_output":16000}','04840954014ab739a26905f261ce43aa4cd38f5d4ff31ddb885d709794bf7238');
INSERT INTO "events" VALUES(105,1,'spend/d1ec2e8c9d',4,0,'call.settled','2026-12-30T02:11:20.696009+00:00','04840954014ab739a26905f261ce43aa4cd38f5d4ff31ddb885d709794bf7238','{"call":"058645eab7e41575","cost_usd":"0.000688","usage":{"input_tokens":528,"output_tokens":32},"reply":{"key":"6c504631f9/step-1/attempt-1/turn-0","blob":"223a363f3429cc4a2e77da2e64088f050d5f48e7e3569b789883d33c796e0fc8","incomplete":null}}','a88af98e3c813ba5093aa997ce2779d116e83d98ee22f62391f975676ae74434');
INSERT INTO "events" VALUES(106,1,'job/6c504631f9',7,1,'model.replied','2026-12-30T02:11:20.697198+00:00','c19b8a99a445d3778cfc3c1a7423fca123368d150793d3381b83e60a08b9017e','{"role":"planner","model":"openai:planner","text":{"blob":"223a363f3429cc4a2e77da2e64088f050d5f48e7e3569b789883d33c796e0fc8"},"input_tokens":528,"output_tokens":32,"cost_usd":"0.000688","incomplete":null,"seconds":0.009}','b65869589b8175791db8849905f781fe6b8422ef2a46b8b87d64a01df67b08ed');
INSERT INTO "events" VALUES(107,1,'job/6c504631f9',8,1,'job.waiting','2026-12-30T02:11:20.811034+00:00','b65869589b8175791db8849905f781fe6b8422ef2a46b8b87d64a01df67b08ed','{"kind":"action","subject":"de5c5626d1728d9d9c94cdb3fc9c20163d55c610568f2efd95dc7133d0a6928b","text":"file_write part","plan_hash":"de5c5626d1728d9d9c94cdb3fc9c20163d55c610568f2efd95dc7133d0a6928b","changes":[{"path":"part","before":null,"after":{"type":"file","mode":420,"blob":"ce9cb3e5cfe98d666289bc2955b80badbb1862c06771771be3bb7762b7f41183","size":5}}],"model":"openai:planner","why":"doing it","danger":null,"planned":[{"action":"file_write","target":"part","risk":"LOW"}],"position":0,"asker":null,"conflict":false}','82102202403d468203e25bf0611fe78b0c5150f200f43f9cc88a1f64698b5d59');
INSERT INTO "events" VALUES(108,1,'job/d1ec2e8c9d',9,1,'job.waiting','2026-12-30T02:11:20.815467+00:00','006573e2341618e2b466140fb7c8e3dee0487166fe060a66738c2d02a16565cc','{"kind":"action","subject":"6c504631f9/de5c5626d1728d9d9c94cdb3fc9c20163d55c610568f2efd95dc7133d0a6928b","text":"file_write part","plan_hash":"de5c5626d1728d9d9c94cdb3fc9c20163d55c610568f2efd95dc7133d0a6928b","changes":[{"path":"part","before":null,"after":{"type":"file","mode":420,"blob":"ce9cb3e5cfe98d666289bc2955b80badbb1862c06771771be3bb7762b7f41183","size":5}}],"model":"openai:planner","why":"doing it","danger":null,"planned":[{"action":"file_write","target":"part","risk":"LOW"}],"position":0,"asker":"sub-job 1","conflict":false}','16f9ef9c23b360c2597612c895d8bb42f61ffa47231f14ac89b256314854e44e');
INSERT INTO "events" VALUES(109,1,'board/eb017224366664b9e14ac1fb245d1fc4',21,0,'board.called','2026-12-30T02:11:20.816864+00:00','08c781edcb00a5d69898e7db40a5565aab5fe88f15e68b8d2382bf55c2c181c7','{"at":1798596680.816712,"agent":"job-d1ec2e8c9d","facts":[{"fact":"declared","agent":{"name":"job-d1ec2e8c9d","objective":"do the whole","workspace":"/tmp/pact-sample/project (the stage of d1ec2e8c9d)","revision":"97c9bb2ebe8a010c3f129af11b2d2a3ba662404e","changes":[],"relies":[],"state":"left"},"ttl":120}],"request":["0a04717b2c6b31a3","ad4dcf899c48",null]}','541400c58121e7575e48067fb6818e829e5f601b33ad544398e901bc07b742f4');
INSERT INTO "events" VALUES(110,1,'job/3e479a482f',1,0,'job.created','2026-12-30T02:11:21.018070+00:00','','{"kind":"contract","project":"eb017224366664b9e14ac1fb245d1fc4","root":"/tmp/pact-sample/project","contract":{"title":"echo job | tee cut1 > cut2","steps":[{"title":"echo job | tee cut1 > cut2","text":"run: `echo job | tee cut1 > cut2`","command":"echo job | tee cut1 > cut2","criteria":[],"timeout":null,"backend":null,"network":[],"idempotent":false,"ticked":false}],"context":"","scope":{"write":[],"never":[]},"criteria":[],"terms":{"budget":null,"timeout":null,"attempts":3,"backend":"builtin","setup":[],"network":[],"env":[],"read":[],"memory":8589934592,"processes":2048,"output":2147483648},"warnings":["/tmp/pact-sample/contract.md: there are no criteria, so no check can show that the work is done. Add a \"Done when\" section."]},"contract_hash":"279ce2138fb4c265394420dd65b37b796c98d67050e5dca9744992eac807cde2","contract_path":"../contract.md","models":{"planner":"openai:planner"},"budget":"1.998641","yes":true,"review":false,"branch":null,"revision":null,"origin":null,"reusable":{},"given":{"changes":[],"left":[],"moved":[],"raced":[],"spared":[]},"override":null,"protected":[],"grants":{},"tasks":[],"parent":null,"inherited":[],"remote":null,"v":1}','ca59ccc9bd91a77a000d560775792360c459487ad0ae1a9f7d6693bfb6fd39eb');
INSERT INTO "events" VALUES(111,1,'board/eb017224366664b9e14ac1fb245d1fc4',22,0,'board.called','2026-12-30T02:11:21.035049+00:00','541400c58121e7575e48067fb6818e829e5f601b33ad544398e901bc07b742f4','{"at":1798596681.0333745,"agent":"job-3e479a482f","facts":[{"fact":"declared","agent":{"name":"job-3e479a482f","objective":"echo job | tee cut1 > cut2","workspace":"/tmp/pact-sample/project (the stage of 3e479a482f)","revision":null,"changes":[],"relies":[],"state":"active"},"ttl":120}],"request":["408d29ef2fb4a3a4","65f011adb540",null]}','8417d4664fb56a40023aa8c9ff1572ac74cd101778dfc041fd653c610a265bf3');
INSERT INTO "events" VALUES(112,1,'job/3e479a482f',2,1,'engine.started','2026-12-30T02:11:21.036879+00:00','ca59ccc9bd91a77a000d560775792360c459487ad0ae1a9f7d6693bfb6fd39eb','{}','5c38f2d1b19c195bf3d2422ea44e822f50415c560509e9046e79d616cf5a24a7');
INSERT INTO "events" VALUES(113,1,'job/3e479a482f',3,1,'engine.confined','2026-12-30T02:11:21.103076+00:00','5c38f2d1b19c195bf3d2422ea44e822f50415c560509e9046e79d616cf5a24a7','{"mechanism":"namespaces","stage":"overlay","gaps":[]}','b3de4b52fea4b377cfb3cee900f0c0bc9fa14a50d66de9f50f2a23104006297d');
INSERT INTO "events" VALUES(114,1,'job/3e479a482f',4,1,'question.answered','2026-12-30T02:11:21.109042+00:00','b3de4b52fea4b377cfb3cee900f0c0bc9fa14a50d66de9f50f2a23104006297d','{"kind":"contract","subject":"279ce2138fb4c265394420dd65b37b796c98d67050e5dca9744992eac807cde2","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','46d19ea2648c42d06086dbe1c7e6807ff832b96f85980be7ba935eeceddcb0f7');
INSERT INTO "events" VALUES(115,1,'job/3e479a482f',5,1,'job.began','2026-12-30T02:11:21.110133+00:00','46d19ea2648c42d06086dbe1c7e6807ff832b96f85980be7ba935eeceddcb0f7','{}','97fff11b76c6a034810bab9ceceea0c8e56acc3fcaf8b4deaa27c0c4e1efb872');
INSERT INTO "events" VALUES(116,1,'job/3e479a482f',6,1,'step.started','2026-12-30T02:11:21.111105+00:00','97fff11b76c6a034810bab9ceceea0c8e56acc3fcaf8b4deaa27c0c4e1efb872','{"step":0,"attempt":1}','571b0e90cf00df749ed11f4e07d93af61ead38f935625bc21129eb319f113706');
INSERT INTO "events" VALUES(117,1,'job/3e479a482f',7,1,'step.finished','2026-12-30T02:11:21.197854+00:00','571b0e90cf00df749ed11f4e07d93af61ead38f935625bc21129eb319f113706','{"step":0,"ok":true,"summary":"","effects":{"changes":[{"path":"cut1","before":{"type":"file","mode":420,"blob":"a328ec5f9c28d95bf62c6d4376a2fef757d00f158bc7b1d2776ec200d5429ead","size":231},"after":{"type":"file","mode":420,"blob":"4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf","size":4}},{"path":"cut2","before":{"type":"file","mode":420,"blob":"a328ec5f9c28d95bf62c6d4376a2fef757d00f158bc7b1d2776ec200d5429ead","size":231},"after":{"type":"file","mode":420,"blob":"4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf","size":4}}],"left":[],"moved":[],"raced":[],"spared":[]},"ran":{"exit_code":0,"output":{"blob":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},"seconds":0.063,"printed":0,"stopped":null},"setup_again":false,"answer":false,"reused":false}','d8480ca6aa31b434657e52f29543131f6079101dca013655a43fd5d92a757667');
INSERT INTO "events" VALUES(118,1,'job/3e479a482f',8,1,'plan.judged','2026-12-30T02:11:21.201582+00:00','d8480ca6aa31b434657e52f29543131f6079101dca013655a43fd5d92a757667','{"plan_hash":"ab8d70aca406a7f1cf30be9c03e3906c77290ad455b3ef93c330eb1f203a4ab1","verdict":"CONFIRMED","evidence":"Every command succeeded","verifier":null,"confidence":null,"findings":[]}','1448f4ca142f8ef012b81a71fe9ae084b83e1739a31ab559eb80552507ce0ebf');
INSERT INTO "events" VALUES(119,1,'board/eb017224366664b9e14ac1fb245d1fc4',23,0,'board.called','2026-12-30T02:11:21.318331+00:00','8417d4664fb56a40023aa8c9ff1572ac74cd101778dfc041fd653c610a265bf3','{"at":1798596681.3180177,"agent":"job-3e479a482f","facts":[{"fact":"observed","agent":"job-3e479a482f","revision":"e2903b6177d5e85de79483cbd32a1bf7647ac48f","blob":"32d33d06164e26d28cf8e4ede8c6f631349f33c0c17a36739dedc00f27718be7"}],"request":["598bdee289e640d2","1d52bedd7219",null]}','8209e3536e61c8787d0eef2611bf92d911d9c39216885fc2cddcdd9e7c5d819b');
INSERT INTO "events" VALUES(120,1,'job/3e479a482f',9,1,'plan.previewed','2026-12-30T02:11:21.319834+00:00','1448f4ca142f8ef012b81a71fe9ae084b83e1739a31ab559eb80552507ce0ebf','{"plan_hash":"ab8d70aca406a7f1cf30be9c03e3906c77290ad455b3ef93c330eb1f203a4ab1","basis":"858f4b75419280fc8b533910dd97325f5a91c44c698509bc2dc526b94c566699"}','d3af715272f4fbe78bc329c0282f8a26f29236225e94e250e80c91b1bed88614');
INSERT INTO "events" VALUES(121,1,'job/3e479a482f',10,1,'question.answered','2026-12-30T02:11:21.320543+00:00','d3af715272f4fbe78bc329c0282f8a26f29236225e94e250e80c91b1bed88614','{"kind":"landing","subject":"ab8d70aca406a7f1cf30be9c03e3906c77290ad455b3ef93c330eb1f203a4ab1/0","approved":true,"by":"--yes","text":"","rest":false,"assume_done":false,"keep":null}','d9c336b46027fcc5b9ec81ce9688fee8461e7917a1e55e83ae846ff65ce5e0d3');
INSERT INTO "events" VALUES(122,1,'job/3e479a482f',11,1,'plan.approved','2026-12-30T02:11:21.321223+00:00','d9c336b46027fcc5b9ec81ce9688fee8461e7917a1e55e83ae846ff65ce5e0d3','{"plan_hash":"ab8d70aca406a7f1cf30be9c03e3906c77290ad455b3ef93c330eb1f203a4ab1","basis":"858f4b75419280fc8b533910dd97325f5a91c44c698509bc2dc526b94c566699","by":"--yes","expires":"2026-12-30T02:26:21.320543Z"}','91f562bc0b42e7861c5cbc2b57fcc7d80811ba6214881e0262250ae2435f7030');
INSERT INTO "events" VALUES(123,1,'job/3e479a482f',12,1,'commit.began','2026-12-30T02:11:21.321709+00:00','91f562bc0b42e7861c5cbc2b57fcc7d80811ba6214881e0262250ae2435f7030','{"plan_hash":"ab8d70aca406a7f1cf30be9c03e3906c77290ad455b3ef93c330eb1f203a4ab1","basis":"858f4b75419280fc8b533910dd97325f5a91c44c698509bc2dc526b94c566699"}','bb289a71a310049cf376cf518c078f2d3341796033d330b62de0641463debe83');
CREATE TABLE holds (holder TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (holder, hash));
INSERT INTO "holds" VALUES('job/7690bd4052','19756f7b6150b1f93467d90e6fc8800257bf639e83ab715a52d56ebe0d7fc946');
INSERT INTO "holds" VALUES('job/7690bd4052','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
INSERT INTO "holds" VALUES('job/7690bd4052','4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf');
INSERT INTO "holds" VALUES('job/1df4ef7682','44b3312335baac50637559a5b3b5f511d67ff9917c19d8f3a597e4e188b91d79');
INSERT INTO "holds" VALUES('job/1df4ef7682','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
INSERT INTO "holds" VALUES('job/1df4ef7682','4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf');
INSERT INTO "holds" VALUES('job/08b9d5e4e1','c57ef51e04c5a0c7c789814caabeeea9ce12fedac886293c5cb33f329606d051');
INSERT INTO "holds" VALUES('job/08b9d5e4e1','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
INSERT INTO "holds" VALUES('job/08b9d5e4e1','2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806');
INSERT INTO "holds" VALUES('job/883d0b32a5','c049cada56193210d4532aaf76c7f2748d0dbf770bfe56dc1e86b5deb56b5756');
INSERT INTO "holds" VALUES('job/883d0b32a5','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
INSERT INTO "holds" VALUES('job/883d0b32a5','a203576b3de93d6469b85147d96b8b60ef45d97dbd402352b4fc54ae6766cc0a');
INSERT INTO "holds" VALUES('job/883d0b32a5','a328ec5f9c28d95bf62c6d4376a2fef757d00f158bc7b1d2776ec200d5429ead');
INSERT INTO "holds" VALUES('job/883d0b32a5','4b4a14f095814e8a7d00486515b707a4a48c738233b66cd0a243578d3ea4c642');
INSERT INTO "holds" VALUES('job/883d0b32a5','9facf0846d591e0cd69e06d2b41f72544de997ae70fe7ffc6f7658238d9d2836');
INSERT INTO "holds" VALUES('board/eb017224366664b9e14ac1fb245d1fc4/job-883d0b32a5/work','ae73e77aafeac61a9a82b26534edd076914a20ff646ce16b6e5ea7376e9e89f5');
INSERT INTO "holds" VALUES('job/9d2b8dc3ed','d9588e12c41355cd6f41bb0448d93831a41d149e193c626301a72f1ff103cef2');
INSERT INTO "holds" VALUES('job/9d2b8dc3ed','4119679637c83ecbd1abf4c7bb8060cb22ef52c56dab954c534cba4c23eab75d');
INSERT INTO "holds" VALUES('job/9d2b8dc3ed','a203576b3de93d6469b85147d96b8b60ef45d97dbd402352b4fc54ae6766cc0a');
INSERT INTO "holds" VALUES('job/9d2b8dc3ed','78ffd0ad912a73c86130685e1e1d08fdcd8866d5912d45950ca33f29d648d5a1');
INSERT INTO "holds" VALUES('board/eb017224366664b9e14ac1fb245d1fc4/job-9d2b8dc3ed/work','398434c2f1a8dc449155299435d4352d6444a5295e887382eaf8e58b4fa2a2e2');
INSERT INTO "holds" VALUES('job/d1ec2e8c9d','99478c558d9f071c1e69eba7ba7c60f6cd958e8ef2f1a26b8e7ad7e1c08a3bf1');
INSERT INTO "holds" VALUES('board/eb017224366664b9e14ac1fb245d1fc4/job-d1ec2e8c9d/work','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a');
INSERT INTO "holds" VALUES('job/d1ec2e8c9d','5c35897b921b22f86018e73e1abf7d993b26a44c34fc5ad94f640f18bec2d9f1');
INSERT INTO "holds" VALUES('job/d1ec2e8c9d','7be5f962d0f9712ae0dd5d5ef42eaaa71e26391ebd3bb173a738b4838a7b6f4e');
INSERT INTO "holds" VALUES('job/6c504631f9','5c35897b921b22f86018e73e1abf7d993b26a44c34fc5ad94f640f18bec2d9f1');
INSERT INTO "holds" VALUES('job/d1ec2e8c9d','223a363f3429cc4a2e77da2e64088f050d5f48e7e3569b789883d33c796e0fc8');
INSERT INTO "holds" VALUES('job/6c504631f9','223a363f3429cc4a2e77da2e64088f050d5f48e7e3569b789883d33c796e0fc8');
INSERT INTO "holds" VALUES('job/6c504631f9','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
INSERT INTO "holds" VALUES('job/6c504631f9','ce9cb3e5cfe98d666289bc2955b80badbb1862c06771771be3bb7762b7f41183');
INSERT INTO "holds" VALUES('job/3e479a482f','279ce2138fb4c265394420dd65b37b796c98d67050e5dca9744992eac807cde2');
INSERT INTO "holds" VALUES('job/3e479a482f','e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855');
INSERT INTO "holds" VALUES('job/3e479a482f','4ba3b5773acea1d24d287754ac9714c864f7d123eec198bef0948178be4c0bdf');
INSERT INTO "holds" VALUES('job/3e479a482f','a328ec5f9c28d95bf62c6d4376a2fef757d00f158bc7b1d2776ec200d5429ead');
INSERT INTO "holds" VALUES('board/eb017224366664b9e14ac1fb245d1fc4/job-3e479a482f/work','32d33d06164e26d28cf8e4ede8c6f631349f33c0c17a36739dedc00f27718be7');
CREATE TABLE jobs (
            id TEXT PRIMARY KEY, project TEXT NOT NULL, root TEXT NOT NULL, kind TEXT NOT NULL, origin TEXT,
            title TEXT NOT NULL, state TEXT NOT NULL, waiting_for TEXT, committing INTEGER NOT NULL,
            created TEXT NOT NULL, updated TEXT NOT NULL
        );
INSERT INTO "jobs" VALUES('7690bd4052','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','contract',NULL,'echo job > landed','waiting','landing',0,'2026-12-30T02:11:14.984606+00:00','2026-12-30T02:11:15.288965+00:00');
INSERT INTO "jobs" VALUES('1df4ef7682','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','contract',NULL,'echo job > branched','waiting','landing',0,'2026-12-30T02:11:15.698547+00:00','2026-12-30T02:11:15.982403+00:00');
INSERT INTO "jobs" VALUES('08b9d5e4e1','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','contract',NULL,'contract','running',NULL,0,'2026-12-30T02:11:16.290224+00:00','2026-12-30T02:11:16.549750+00:00');
INSERT INTO "jobs" VALUES('883d0b32a5','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','contract',NULL,'echo job >> merged','waiting','landing',0,'2026-12-30T02:11:16.884988+00:00','2026-12-30T02:11:18.313428+00:00');
INSERT INTO "jobs" VALUES('9d2b8dc3ed','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','contract',NULL,'echo job >> raced; echo ''CUE''; sleep 1','waiting','stale',0,'2026-12-30T02:11:18.587334+00:00','2026-12-30T02:11:19.851064+00:00');
INSERT INTO "jobs" VALUES('d1ec2e8c9d','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','task',NULL,'do the whole','waiting','action',0,'2026-12-30T02:11:20.036330+00:00','2026-12-30T02:11:20.815467+00:00');
INSERT INTO "jobs" VALUES('6c504631f9','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','sub','d1ec2e8c9d','part','waiting','action',0,'2026-12-30T02:11:20.520323+00:00','2026-12-30T02:11:20.811034+00:00');
INSERT INTO "jobs" VALUES('3e479a482f','eb017224366664b9e14ac1fb245d1fc4','/tmp/pact-sample/project','contract',NULL,'echo job | tee cut1 > cut2','running',NULL,1,'2026-12-30T02:11:21.018070+00:00','2026-12-30T02:11:21.321709+00:00');
CREATE TABLE streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "streams" VALUES('job/7690bd4052',14,'4975e84e88037597cabb998b996fe24634d9eff1d20020bdb7892e357984527c',1);
INSERT INTO "streams" VALUES('board/eb017224366664b9e14ac1fb245d1fc4',23,'8209e3536e61c8787d0eef2611bf92d911d9c39216885fc2cddcdd9e7c5d819b',0);
INSERT INTO "streams" VALUES('job/1df4ef7682',10,'1addab9a3c365113f91ad2d66c159a929d1b0ef2d7aad40375f1478772e764de',1);
INSERT INTO "streams" VALUES('job/08b9d5e4e1',8,'26d74f24360f4816621c167c3cb39539561fdfe6aeae53f7752d260337ab7b69',1);
INSERT INTO "streams" VALUES('job/883d0b32a5',22,'265b6f5428b4804b3acf26fb37b56c0ba6e4766463450ebe2f88ae2dfcefdd2c',3);
INSERT INTO "streams" VALUES('blobs',2,'226fbd49590d470b522f88a5f3187076ff78301dceb502c1e0af05e8f85cf955',0);
INSERT INTO "streams" VALUES('job/9d2b8dc3ed',11,'ec56f236d437b6cd5f93629896903600c753a519b8b0ff472c788391a81ff896',1);
INSERT INTO "streams" VALUES('job/d1ec2e8c9d',9,'16f9ef9c23b360c2597612c895d8bb42f61ffa47231f14ac89b256314854e44e',1);
INSERT INTO "streams" VALUES('spend/d1ec2e8c9d',4,'a88af98e3c813ba5093aa997ce2779d116e83d98ee22f62391f975676ae74434',0);
INSERT INTO "streams" VALUES('job/6c504631f9',8,'82102202403d468203e25bf0611fe78b0c5150f200f43f9cc88a1f64698b5d59',1);
INSERT INTO "streams" VALUES('job/3e479a482f',12,'bb289a71a310049cf376cf518c078f2d3341796033d330b62de0641463debe83',1);
CREATE INDEX holds_by_hash ON holds (hash);
CREATE INDEX jobs_by_project ON jobs (project, created);
CREATE INDEX jobs_by_state ON jobs (project, state, updated);
CREATE INDEX jobs_by_origin ON jobs (origin) WHERE origin IS NOT NULL;
CREATE INDEX jobs_committing ON jobs (root) WHERE committing = 1;
CREATE INDEX calls_by_job ON calls (job, key);
CREATE INDEX calls_by_time ON calls (at);
COMMIT;
