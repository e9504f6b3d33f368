// Package openai connects a registry to OpenAI's Go SDK: to the Responses API,
// and to Chat Completions, which compatible local servers also speak.
//
// Neither API can flag a result as an error, so the reply's own status says it.
package openai
