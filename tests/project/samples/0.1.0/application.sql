PRAGMA application_id = 0;
PRAGMA auto_vacuum = 0;
PRAGMA journal_mode = delete;
PRAGMA user_version = 0;
BEGIN TRANSACTION;
CREATE TABLE notes (id INTEGER PRIMARY KEY, author, body, archived);
INSERT INTO "notes" VALUES(1,'cy','Buy flour',1);
CREATE TABLE pact_credentials (
            hash TEXT PRIMARY KEY, kind TEXT NOT NULL, principal TEXT NOT NULL, terms TEXT NOT NULL,
            expires TEXT NOT NULL
        );
INSERT INTO "pact_credentials" VALUES('6d0293738d074303c6b6f094333e82ed5b4245fe58a58a9eb794ce4fcaaf18c8','token','agent:tidy-bot','{"name":"agent:tidy-bot","may_approve":false,"operations":null,"person":null}','2126-12-01T16:14:57.680141+00:00');
CREATE TABLE pact_events (
        position INTEGER PRIMARY KEY,
        v INTEGER NOT NULL, stream TEXT NOT NULL, seq INTEGER NOT NULL, epoch INTEGER NOT NULL,
        type TEXT NOT NULL, at TEXT NOT NULL, prev TEXT NOT NULL, data TEXT NOT NULL, hash TEXT NOT NULL,
        UNIQUE (stream, seq)
    );
INSERT INTO "pact_events" VALUES(1,1,'credentials',1,0,'credential.changed','2026-12-25T16:14:57.679031+00:00','','{"principal":"agent:tidy-bot","change":"token issued"}','011e4beb8b4231c52cb9a71a8153471592ee2172a6d59ee1b93a293200c36672');
INSERT INTO "pact_events" VALUES(2,1,'plan/a220e5100d5d0452',1,0,'plan.proposed','2026-12-25T16:14:57.716973+00:00','','{"v":1,"id":"a220e5100d5d0452","operation":"archive_notes","title":"Archive an author''s notes","input":{"author":"\"cy\""},"by":"agent:tidy-bot","person":null,"at":"2026-12-25T16:14:57.702134Z","effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}],"guarantees":["Nothing in notes.body changes."],"postconditions":[],"step_up":false,"reverses":null,"basis":"72e4bfc4b92a207576e14f6ea9f0de1b735cbcf242b6d52ced8bd057b1ddf891"}','09d6aef788d261b0c49a02937e486ae6470cdce0c1f61a597d6ce5193491d904');
INSERT INTO "pact_events" VALUES(3,1,'plan/a220e5100d5d0452',2,0,'plan.previewed','2026-12-25T16:14:57.719927+00:00','09d6aef788d261b0c49a02937e486ae6470cdce0c1f61a597d6ce5193491d904','{"plan_hash":"061d729ab06f402be0788b0eaaa7eda642d5d201ad2c82d586b2a5b0b4f3ba0e","basis":"72e4bfc4b92a207576e14f6ea9f0de1b735cbcf242b6d52ced8bd057b1ddf891"}','796078ecff654b9f10867b93966c59d32d11033fa11d840f094ec2cb1ac2d096');
INSERT INTO "pact_events" VALUES(4,1,'plan/a220e5100d5d0452',3,0,'plan.approved','2026-12-25T16:14:57.740156+00:00','796078ecff654b9f10867b93966c59d32d11033fa11d840f094ec2cb1ac2d096','{"plan_hash":"061d729ab06f402be0788b0eaaa7eda642d5d201ad2c82d586b2a5b0b4f3ba0e","basis":"72e4bfc4b92a207576e14f6ea9f0de1b735cbcf242b6d52ced8bd057b1ddf891","by":"person:ada","expires":"2026-12-25T16:29:57.739948Z"}','3db344fd98d0ee12e03f2e274c2932f9f0761d9f783e7b9ec9528c186bd3b776');
INSERT INTO "pact_events" VALUES(5,1,'plan/a220e5100d5d0452',4,0,'commit.began','2026-12-25T16:14:57.758188+00:00','3db344fd98d0ee12e03f2e274c2932f9f0761d9f783e7b9ec9528c186bd3b776','{"plan_hash":"061d729ab06f402be0788b0eaaa7eda642d5d201ad2c82d586b2a5b0b4f3ba0e","basis":"72e4bfc4b92a207576e14f6ea9f0de1b735cbcf242b6d52ced8bd057b1ddf891"}','08af9763fb5b7ee495bb995fdb1153f4f8b91b186094627af96c038a0718cfc1');
INSERT INTO "pact_events" VALUES(6,1,'plan/a220e5100d5d0452',5,0,'commit.applied','2026-12-25T16:14:57.758188+00:00','08af9763fb5b7ee495bb995fdb1153f4f8b91b186094627af96c038a0718cfc1','{"effects":[{"kind":"modified","table":"notes","name":"#1","fields":[{"column":"archived","before":"0","after":"1"}],"text":"In notes, change #1: archived from 0 to 1."},{"kind":"sent","table":"outbox","name":"archived","fields":[{"column":"author","before":null,"after":"\"cy\""}],"text":"Send archived: author \"cy\"."}]}','266172aa200bc97ccb3d11b08f1727939d428444cf3796e4c09b2f3ddff23979');
INSERT INTO "pact_events" VALUES(7,1,'plan/a220e5100d5d0452',6,0,'commit.finished','2026-12-25T16:14:57.758188+00:00','266172aa200bc97ccb3d11b08f1727939d428444cf3796e4c09b2f3ddff23979','{}','2164a85a84a13fae4631ab4531208bcb84a8172649ce7878b3b974a35aa3241e');
INSERT INTO "pact_events" VALUES(8,1,'plan/a220e5100d5d0452',7,0,'commit.read_back','2026-12-25T16:14:57.764560+00:00','2164a85a84a13fae4631ab4531208bcb84a8172649ce7878b3b974a35aa3241e','{"mismatches":[]}','0ce61a59fec920cbf37782ca0bef3547d9fdba0df6d85ec7b5f495734e91cfb1');
INSERT INTO "pact_events" VALUES(9,1,'plan/a220e5100d5d0452',8,0,'plan.receipt','2026-12-25T16:14:57.766233+00:00','0ce61a59fec920cbf37782ca0bef3547d9fdba0df6d85ec7b5f495734e91cfb1','{"envelope":{"payloadType":"application/vnd.in-toto+json","payload":"eyJfdHlwZSI6Imh0dHBzOi8vaW4tdG90by5pby9TdGF0ZW1lbnQvdjEiLCJzdWJqZWN0IjpbeyJuYW1lIjoicGxhbi9hMjIwZTUxMDBkNWQwNDUyIiwiZGlnZXN0Ijp7InNoYTI1NiI6IjA2MWQ3MjlhYjA2ZjQwMmJlMDc4OGIwZWFhYTdlZGE2NDJkNWQyMDFhZDJjODJkNTg2YjJhNWIwYjRmM2JhMGUifX1dLCJwcmVkaWNhdGVUeXBlIjoidXJuOnBhY3RydW46cmVjZWlwdDp2MSIsInByZWRpY2F0ZSI6eyJqb2IiOiJwbGFuL2EyMjBlNTEwMGQ1ZDA0NTIiLCJzdGF0ZSI6ImNvbW1pdHRlZCIsImhlYWRzIjp7InBsYW4vYTIyMGU1MTAwZDVkMDQ1MiI6eyJzZXEiOjcsImhhc2giOiIwY2U2MWE1OWZlYzkyMGNiZjM3NzgyY2EwYmVmMzU0N2Q5ZmRiYTBkZjZkODVlYzdiNWY0OTU3MzRlOTFjZmIxIiwiZXBvY2giOjB9fSwicGxhbiI6ImEyMjBlNTEwMGQ1ZDA0NTIiLCJwbGFuX2hhc2giOiIwNjFkNzI5YWIwNmY0MDJiZTA3ODhiMGVhYWE3ZWRhNjQyZDVkMjAxYWQyYzgyZDU4NmIyYTViMGI0ZjNiYTBlIiwib3BlcmF0aW9uIjoiYXJjaGl2ZV9ub3RlcyIsInRpdGxlIjoiQXJjaGl2ZSBhbiBhdXRob3IncyBub3RlcyIsImlucHV0Ijp7ImF1dGhvciI6IlwiY3lcIiJ9LCJwcm9wb3NlZF9ieSI6ImFnZW50OnRpZHktYm90IiwiYXBwcm92ZWRfYnkiOiJwZXJzb246YWRhIiwicGFzc2tleSI6bnVsbCwiY29tbWl0dGVkX2F0IjoiMjAyNi0xMi0yNVQxNjoxNDo1Ny43NTgxODhaIiwicmV2ZXJzZXMiOm51bGwsImVmZmVjdHMiOlt7ImtpbmQiOiJtb2RpZmllZCIsInRhYmxlIjoibm90ZXMiLCJuYW1lIjoiIzEiLCJmaWVsZHMiOlt7ImNvbHVtbiI6ImFyY2hpdmVkIiwiYmVmb3JlIjoiMCIsImFmdGVyIjoiMSJ9XSwidGV4dCI6IkluIG5vdGVzLCBjaGFuZ2UgIzE6IGFyY2hpdmVkIGZyb20gMCB0byAxLiJ9LHsia2luZCI6InNlbnQiLCJ0YWJsZSI6Im91dGJveCIsIm5hbWUiOiJhcmNoaXZlZCIsImZpZWxkcyI6W3siY29sdW1uIjoiYXV0aG9yIiwiYmVmb3JlIjpudWxsLCJhZnRlciI6IlwiY3lcIiJ9XSwidGV4dCI6IlNlbmQgYXJjaGl2ZWQ6IGF1dGhvciBcImN5XCIuIn1dLCJndWFyYW50ZWVzIjpbIk5vdGhpbmcgaW4gbm90ZXMuYm9keSBjaGFuZ2VzLiJdLCJwb3N0Y29uZGl0aW9ucyI6W10sIm1pc21hdGNoZXMiOltdfX0=","signatures":[{"keyid":"56475aa75463474c0285df5dbf2bcab73da651358839e9b77481b2eab107708c","sig":"ERpeqdAuQXFzXdwtYy5bk0Pp9krDzd3+HuE0fEIpoyD/OiY/DQdeuq13vwAa17pGRSDz38lNEW5GJLuCtb1FBQ=="}]}}','eb7ded391c29f20ad4df474661dc7a4d3ec6a02e2c926a7d3608c627d7da982c');
CREATE TABLE pact_format (version INTEGER NOT NULL);
INSERT INTO "pact_format" VALUES(1);
CREATE TABLE pact_idempotency (
            principal TEXT NOT NULL, key TEXT NOT NULL, plan TEXT NOT NULL, PRIMARY KEY (principal, key)
        );
INSERT INTO "pact_idempotency" VALUES('agent:tidy-bot','a220e5100d5d0452','a220e5100d5d0452');
CREATE TABLE pact_outbox (id TEXT PRIMARY KEY, at TEXT NOT NULL, message TEXT NOT NULL);
INSERT INTO "pact_outbox" VALUES('a220e5100d5d0452-000000','2026-12-25T16:14:57.756983+00:00','{"id":"a220e5100d5d0452-000000","topic":"archived","payload":{"author":"cy"}}');
CREATE TABLE pact_passkeys (
            id TEXT PRIMARY KEY, principal TEXT NOT NULL, public_key TEXT NOT NULL, uses INTEGER NOT NULL
        );
CREATE TABLE pact_plans (
            id TEXT PRIMARY KEY, proposer TEXT NOT NULL, operation TEXT NOT NULL, state TEXT NOT NULL,
            created TEXT NOT NULL, encrypted TEXT
        );
INSERT INTO "pact_plans" VALUES('a220e5100d5d0452','agent:tidy-bot','archive_notes','read_back','2026-12-25T16:14:57.702134+00:00','gAAAAABrLpaBwk9fX2nFNnzf44Sj7EbvN1U1c_O3P2_HtI1hCsFy43I7nZHHcUm5bQ4BXZyuPiUqGQN7R3JsQgSnL-4av8p3TrgEso3q1FMc_uEz9qABrVDlCU9je9KcLnMlU1OZFgluzo4RBOezWOQX80r8X_RmUOM6u6duUJYNTdd-gxq200lx_4U8bGDQ4RU_yOlYosyc7EgROB0WnIZ9YGWl91M9Kgt_QDcQcRMyJKP3kBeIcdmKMQBKXqmk5GdHQYPPMiAxOGOCLjm4q6ylQ9oZ8W1dgvY2oJ03KoLw5DQfqInRCeMKEWSvzjKzhhdExFh_5yhuIdFSBfv3XpARt51Hjg-HN9j3fJnFbcuASyMLJhYAYFKVtuPX-2abu_-zuQ-QpEP-UAft3Z-I79w4wigRFPkOcMAFMUdM1wa16vXuDJKH25GBodRp40W1Xk_dg64UitPli39XdnmZKXCNSe_Oq2MY-T4SEO3gqq1K9kSR9tNek9RY-dJOc7QNfyDN8sxiGAP4nnm5cqMKrMxt_1OdAyD8Odthr0xu5qhh3Bx2EbTErTkWO48xSnAudyq0ModFNPL8PqfMSOv0aupx25TDyoPPTzpgeD8Ku0cd2T7dS1zJFhHxA6e8BdkWV6MONRgYEIfsYPYvILke5AQ__2SwfUUaRyhLKB10oAgx0ydYjF_AhFajvBitOucg1cOrZVh5kYufQJAnNUQxSjx71kux_FR3s0DCZUfwFKcSByW1ahL1jgjmWAz-yON_wmz2wgfpUpcA8w06D_yTx7-Br2Wy_pqvwNMVhjUuNoxkXtqy16328bKyeFdRpeTFy78gn3hen6KMvjdguxQEHw5Tn54N5JS7o02nQnr4FZtok5Pb3Bk4YtD-V1WJ2OLSNmdiWqH8HcCFlOZpsvOMpm__yLUGLOsi7nUw-IwKi7r6uyoWUJBNu6fm2YtqV2HAEhhaJ0G41yp-iNmBgDUiPfbp7JZatRxN4IVZH1dDzkNkmL-3R--yxs3Ms8s7AM2xrESnqzGeU2VP');
CREATE TABLE pact_streams (
        stream TEXT PRIMARY KEY, seq INTEGER NOT NULL, hash TEXT NOT NULL, epoch INTEGER NOT NULL
    );
INSERT INTO "pact_streams" VALUES('credentials',1,'011e4beb8b4231c52cb9a71a8153471592ee2172a6d59ee1b93a293200c36672',0);
INSERT INTO "pact_streams" VALUES('plan/a220e5100d5d0452',8,'eb7ded391c29f20ad4df474661dc7a4d3ec6a02e2c926a7d3608c627d7da982c',0);
CREATE INDEX pact_plans_by_proposer ON pact_plans (proposer, state);
CREATE INDEX pact_plans_by_time ON pact_plans (created);
COMMIT;
